// One reading of the whole page, in the shape of `uistate/page.py`.
import { readCaptions } from "./captions.js";
import { readDetails } from "./details.js";
import { readForms } from "./forms.js";
import { readControls } from "./links.js";
import { readFilters, readMessages } from "./notices.js";
import { readPaging } from "./paging.js";
import { visit } from "./refs.js";
import { allSeen, clipped, isSeen, lookAfresh, selectedText, textOf } from "./seeing.js";
import { readTables } from "./tables.js";

const MOST = { headings: 40, tables: 20, details: 20, forms: 20, messages: 20, filters: 30, controls: 200 };
let selected = "";

const sizeOf = (value) => new TextEncoder().encode(JSON.stringify(value)).length;

// Halves the longest list until the page fits. A table keeps its total, and so knows that it is not whole.
function cutTo(page, bytes) {
  for (const [part, most] of Object.entries(MOST)) {
    if (page[part].splice(most).length) page.cut = true;
  }
  const lists = [page.controls, ...page.tables.map(({ rows }) => rows), ...page.forms.map(({ fields }) => fields), ...page.details.map(({ pairs }) => pairs)];
  while (sizeOf(page) > bytes && lists.some(({ length }) => length)) {
    const longest = lists.reduce((first, second) => (sizeOf(second) > sizeOf(first) ? second : first));
    longest.length = Math.floor(longest.length / 2);
    for (const table of page.tables) table.links.length = table.rows.length;
    page.cut = true;
  }
  return page;
}

// The heading may share a box with its buttons.
function leadUnder(heading) {
  let before = heading;
  for (let climbed = 0; before && climbed < 3; climbed++, before = before.parentElement) {
    const next = before.nextElementSibling;
    if (next?.matches("p, :has(> p:only-child)") && !next.querySelector("input, select, textarea")) return textOf(next);
  }
  return "";
}

// `keepsSelection` is for while the user is in the chat, whose box takes the selection away from the page.
export function readPage(bytes, keepsSelection) {
  lookAfresh();
  if (!isSeen(document.body)) return {};
  selected = selectedText() || (keepsSelection ? selected : "");
  const { tables, labelled } = readTables();
  const rows = new Set(tables.flatMap(({ rowElements }) => rowElements));
  const paging = readPaging(tables, rows);
  const captions = readCaptions();
  const headings = allSeen("h1, h2, h3").filter((heading) => !heading.closest("nav") && textOf(heading, "button"));
  const page = {
    visit,
    address: (location.pathname + location.search).slice(0, 2000),
    title: clipped(document.title),
    headings: headings.map((heading) => textOf(heading, "button")),
    lead: leadUnder(headings[0]),
    tables: tables.map(({ grid }) => grid),
    details: readDetails(labelled, tables, captions),
    forms: readForms(tables, captions),
    messages: readMessages(),
    filters: readFilters(),
    paging,
    controls: readControls(rows),
    selected_text: selected,
    cut: tables.some(({ isCut }) => isCut),
  };
  return cutTo(page, bytes);
}
