// Whether a table's rows are all that there are, by what stands around it. In doubt they are not.
import { allSeen, isSeen, textOf } from "./seeing.js";

const PAGERS = "[class*=paginat i], [class*=paging i], .pager, .step-links, nav[aria-label*=pag i], .dataTables_info, .dt-info";
const TURNERS = "a[rel~=next], a[rel~=prev], [hx-trigger*=revealed], [hx-trigger*=intersect]";
const INERT = ":disabled, .disabled, [aria-disabled=true], [aria-current], .active, .current";
const PAGE_PARAMETER = /[?&](?:\w*page|p|offset|cursor|start)=/i;
const MORE = /^\W*(?:(?:load|show|view|see) (?:more|all)\b|(?:more|next|prev(?:ious)?|older|newer)(?: page)?\W*$)/i;
const NUMBER = "(\\d+(?:[,.\\u00a0\\u202f]\\d{3})*)";
const RANGE = new RegExp(`${NUMBER} ?(?:to|[-–]) ?${NUMBER} (?:out )?of ${NUMBER}`, "i");
const PAGE = new RegExp(`\\bpage ${NUMBER} ?(?:of|/) ?${NUMBER}`, "i");
const SOME = new RegExp(`\\b(?:showing|displaying|first|latest|last) ${NUMBER}(?: \\w+)? (?:out )?of ${NUMBER}`, "i");
const COUNT = new RegExp(`${NUMBER}\\s+\\p{L}`, "u");

const numberOf = (text) => Number(text.replace(/\D/g, ""));
const numbersIn = (pattern, text) => pattern.exec(text)?.slice(1).map(numberOf);

// The elements whose own text says something such as "of 57".
function counters(rows) {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const found = new Set();
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement;
    if (/\b(?:of|page)\b/i.test(node.data) && isSeen(parent) && !rows.has(parent.closest("tr, [role=row]"))) found.add(parent);
  }
  return [...found];
}

// Each is something that the page says about some table's length.
function signsOn(rows) {
  const signs = [];
  for (const element of counters(rows)) {
    const text = textOf(element);
    const [range, page, some] = [RANGE, PAGE, SOME].map((pattern) => numbersIn(pattern, text));
    if (range) signs.push({ element, total: range[2], shown: range[2] && range[1] - range[0] + 1, hasMore: range[2] > range[1] || range[0] > 1 });
    else if (some) signs.push({ element, total: some[1], shown: some[0], hasMore: some[1] > some[0] });
    if (page) signs.push({ element, page, hasMore: page[1] > 1 });
  }
  // The admin's count is the one text that stands directly in its paginator.
  for (const element of allSeen("#changelist .paginator")) {
    const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map(({ data }) => data);
    signs.push({ element, total: numbersIn(COUNT, own.join("|"))?.[0] });
  }
  for (const element of allSeen(`a, button, ${TURNERS}`)) {
    if (rows.has(element.closest("tr, [role=row]")) && !element.matches(TURNERS)) continue;
    const [text, target] = [textOf(element), element.getAttribute("href") ?? element.getAttribute("hx-get") ?? ""];
    const isInert = element.matches(INERT) || element.parentElement.matches(INERT) || text === "1";
    const turns = element.matches(TURNERS) || element.closest(PAGERS) || MORE.test(text) || (PAGE_PARAMETER.test(target) && !element.closest("th"));
    if (turns && !isInert) signs.push({ element, hasMore: true });
  }
  return signs;
}

function depthInCommon(element, table) {
  let depth = 0;
  for (let around = element; around; around = around.parentElement) depth += Number(around.contains(table));
  return depth;
}

function gap(element, table) {
  const [sign, box] = [element, table].map((each) => each.getBoundingClientRect());
  return Math.max(sign.top - box.bottom, box.top - sign.bottom, 0);
}

function nearest(element, tables) {
  const placed = tables.map((table) => ({ table, depth: depthInCommon(element, table.element), gap: gap(element, table.element) }));
  return placed.sort((a, b) => b.depth - a.depth || a.gap - b.gap)[0]?.table;
}

function totalOf({ element, grid, hasUnread }, signs) {
  const { length } = grid.rows;
  // A count that does not agree with the rows is of something else.
  const counted = signs.find(({ total, shown }) => total >= length && (shown === undefined || shown === length));
  if (counted) return Math.min(counted.total, Number.MAX_SAFE_INTEGER);
  const isLaterPage = /[?&](?:\w*page|p)=(?!1\b)\d|[?&](?:offset|start)=[1-9]|[?&]cursor=\w/i.test(location.search);
  const declared = Number(element.ariaRowCount ?? 0);
  return hasUnread || isLaterPage || declared < 0 || declared > length + 1 || signs.some(({ hasMore }) => hasMore) ? null : length;
}

// Sets each table's total, and returns the page's number and the number of pages.
export function readPaging(tables, rows) {
  const signs = signsOn(rows);
  const owned = Map.groupBy(signs, ({ element }) => nearest(element, tables));
  for (const table of tables) table.grid.total = totalOf(table, owned.get(table) ?? []);
  const stated = signs.filter(({ page }) => page).map(({ page }) => page.join(" "));
  const [pager] = allSeen(PAGERS).filter((each) => each.querySelector(".this-page, [aria-current], .active, .current"));
  const numbers = pager ? allSeen("*", pager).map((each) => textOf(each)).filter((text) => /^\d+$/.test(text)) : [];
  // Only the admin is known to list its last page.
  const marked = [textOf(pager?.querySelector(".this-page, [aria-current], .active, .current")), pager?.matches("#changelist *") ? numbers.at(-1) : ""];
  const [page, pages] = new Set(stated).size === 1 ? stated[0].split(" ") : tables.length === 1 ? marked : [];
  return [{ label: "Current page", value: page }, { label: "Number of pages", value: pages }].filter(({ value }) => /^\d+$/.test(value));
}
