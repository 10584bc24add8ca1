// Tables, with their spans filled in. One whose rows are labels and values is read as details.
import { addressOf } from "./links.js";
import { refOf } from "./refs.js";
import { MASK, isSecretName } from "./secrets.js";
import { PRIVATE, all, allSeen, isSeen, labelFrom, textOf, titleOf } from "./seeing.js";
import { CONTROLS, valueOf } from "./values.js";

const TABLES = "table:not([role=presentation], [role=none]), [role=table], [role=grid]";
const CELLS = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const MOST_ROWS = 1000;
const MOST_COLUMNS = 60;
const COUNTER = / [\d,]+ ?[-–] ?[\d,]+ of \d.*/;
const SORTING = ".sortoptions, .sortpriority";

const rowsOf = (table) => (table.rows ? [...table.rows] : all("[role=row]", table));
const cellsOf = (row) => (row.cells ? [...row.cells] : all(CELLS, row)).filter((cell) => isSeen(cell) || cell.checkVisibility());
const isHeading = (cell) => cell.tagName === "TH" || cell.role === "columnheader";
const spansAll = (cells) => cells.length > 1 && cells.every((cell) => cell === cells[0]);

// For each row, the cell that covers each of its columns.
function spread(rows) {
  const grid = rows.map(() => []);
  for (const [place, row] of rows.entries()) {
    let column = 0;
    for (const cell of cellsOf(row)) {
      while (grid[place][column]) column++;
      const covered = grid.slice(place, place + (cell.rowSpan || 1));
      const end = Math.min(column + (cell.colSpan ?? 1), MOST_COLUMNS);
      for (; column < end; column++) for (const line of covered) line[column] = cell;
    }
  }
  return grid;
}

function headOf(table, rows) {
  // A DataTable that scrolls keeps its headings in a table of their own.
  const head = table.closest(".dataTables_scroll, .dt-scroll")?.querySelector("thead") ?? table.tHead;
  if (head) return [...head.rows].filter(isSeen);
  const body = rows.findIndex((row) => !cellsOf(row).every((cell, place) => isHeading(cell) || (!place && !textOf(cell))));
  return rows.slice(0, body < 0 ? 1 : body);
}

function isLabelled(cells) {
  const isLabel = (cell) => isHeading(cell) || textOf(cell).endsWith(":");
  return cells.length % 2 === 0 && cells.every((cell, place) => (place % 2 ? !isHeading(cell) : isLabel(cell)));
}

function pairsOf(rows) {
  return rows.map(cellsOf).filter(isLabelled).flatMap((cells) => {
    return cells.filter((_, place) => place % 2 === 0).map((label, place) => ({ label: labelFrom(textOf(label)), holder: cells[2 * place + 1] }));
  });
}

// A column with a withheld cell is left out whole, or that cell would pass for an empty one.
function isWithheld({ heading, cells, values }) {
  const isPrivate = (cell, row) => values[row] === "" && cell && (cell.matches(PRIVATE) || cell.querySelector(PRIVATE));
  return isSecretName(heading) || values.includes(MASK) || cells.some(isPrivate);
}

// Buttons act on rows. So do links without a heading, and the admin names an inline's row there.
function holdsData({ heading, cells, values }) {
  const filled = values.filter((value) => value !== "");
  const hasControls = () => cells.some((cell) => cell?.querySelector(CONTROLS));
  if (heading) return filled.length > 0 || hasControls() || !cells.some((cell) => textOf(cell));
  if (cells.some((cell) => cell?.matches(".original"))) return false;
  const repeatsALink = new Set(filled).size === 1 && cells.some((cell) => cell?.querySelector("a"));
  return filled.length > 0 && !repeatsALink;
}

function columnsOf(head, body) {
  const width = Math.max(0, ...[...head, ...body].map(({ length }) => length));
  const columns = Array.from({ length: width }, (_, place) => {
    const above = [...new Set(head.map((line) => line[place]))].filter(Boolean);
    const cells = body.map((line) => line[place]);
    const heading = labelFrom(above.map((cell) => textOf(cell, SORTING, 100).replace(COUNTER, "")).filter(Boolean).slice(-2).join(" "));
    // Checkboxes without a heading act on rows.
    if (!heading && cells.some((cell) => cell?.querySelector(CONTROLS))) return undefined;
    // A cell that spans columns belongs to the first, or a sum would count it in each.
    const values = cells.map((cell, row) => (cell && cell !== body[row][place - 1] ? valueOf(cell) : ""));
    return { place, heading, cells, values, isPrivate: above.some((cell) => cell.matches(PRIVATE)) };
  });
  return columns.filter((column) => column && !column.isPrivate && holdsData(column) && !isWithheld(column));
}

function totalsOf(foot, columns) {
  const [line = []] = spread(foot).filter((cells) => !spansAll(cells));
  const totals = columns.map(({ place }) => (line[place] && line[place] !== line[place - 1] ? valueOf(line[place]) : ""));
  const repeatsHeadings = totals.every((total, place) => total === "" || total === columns[place].heading);
  return repeatsHeadings ? [] : totals;
}

function readTable(table) {
  const every = rowsOf(table);
  const rows = every.slice(0, MOST_ROWS).filter(isSeen);
  const headRows = headOf(table, rows);
  const foot = [...(table.tFoot?.rows ?? [])].filter(isSeen);
  const bodyRows = rows.filter((row) => !headRows.includes(row) && !foot.includes(row) && row.parentElement !== table.tHead);
  const banner = spread(headRows).find(spansAll)?.[0];
  const head = spread(headRows).filter((line) => !spansAll(line));
  const title = labelFrom(textOf(table.caption) || textOf(banner, "a, button, form", 120)) || titleOf(table);
  if (!head.length && 2 * bodyRows.filter((row) => isLabelled(cellsOf(row))).length >= bodyRows.length) {
    return { element: table, title, pairs: pairsOf(bodyRows) };
  }
  // A row that is one cell heads a group, holds errors or says that there is nothing.
  const lines = spread(bodyRows).map((cells, place) => ({ cells, row: bodyRows[place] })).filter(({ cells }) => cells.length && !spansAll(cells));
  const columns = columnsOf(head, lines.map(({ cells }) => cells));
  const isMenu = !head.length && lines.every(({ cells }) => cells.every((cell) => !textOf(cell, "a")));
  if (!columns.length || isMenu) return undefined;
  // The blank row of a formset is not yet anything.
  const kept = [...lines.keys()].filter((line) => columns.some(({ values }) => values[line] !== "") && !isBlankForm(lines[line].row));
  const isInAColumn = (link, line) => columns.some(({ cells }) => cells[line]?.contains(link));
  const linkOf = (line) => all("a[href]", lines[line].row).filter((link) => isSeen(link) && isInAColumn(link, line)).map(addressOf).find(Boolean) ?? "";
  return {
    element: table,
    rowElements: lines.map(({ row }) => row),
    columns,
    isCut: every.length > MOST_ROWS,
    hasUnread: every.length > MOST_ROWS || every.some((row) => row.closest(PRIVATE)),
    grid: {
      ref: refOf(table),
      title,
      headings: columns.map(({ heading, place }) => heading || `Column ${place + 1}`),
      rows: kept.map((line) => columns.map(({ values }) => values[line])),
      links: kept.map(linkOf),
      totals: totalsOf(foot, columns),
    },
  };
}

// Django numbers a formset's rows, and says how many of them were stored.
function isBlankForm(row) {
  const control = row.querySelector(CONTROLS);
  const [, prefix, number] = /^(.+)-(\d+)-[^-]+$/.exec(control?.name) ?? [];
  const stored = prefix && control.form?.elements[`${prefix}-INITIAL_FORMS`];
  if (!stored || Number(number) < Number(stored.value)) return false;
  return all(CONTROLS, row).every((each) => (each.options ? !each.value : each.value === each.defaultValue && each.checked === each.defaultChecked));
}

export function readTables() {
  const isData = (table) => !table.closest("nav, .calendar, .dataTables_scrollHead, .dt-scroll-head") && !table.querySelector("td table td");
  const found = allSeen(TABLES).filter(isData).map(readTable).filter(Boolean);
  return { tables: found.filter(({ grid }) => grid), labelled: found.filter(({ pairs }) => pairs) };
}
