// Labels with their values, in the usual ways of marking them up.
import { refOf } from "./refs.js";
import { isSecretName } from "./secrets.js";
import { PRIVATE, allSeen, isSeen, labelFrom, textOf, titleOf } from "./seeing.js";
import { CONTROLS, VALUE_CHARS, valueOf, valueOfNodes } from "./values.js";

const ELSEWHERE = "nav, a, button, dl, h1, h2, h3, h4, h5, h6, .errorlist, .helptext, .help, .alert, .messagelist, .messages, [role=alert], [role=status]";
const LABEL = /^[^:]{2,40}:$/;
const COUNT = /^(\d[\d,]*) ((?:\p{L}+ )?\p{L}+s)$/u;
const ONE_LINE = /^((?:[\p{L}\d#'’.-]+ ){0,3}[\p{L}#.]+): (.+)$/u;

const isLabel = (node) => node.matches?.("b, strong, label, span, div") && LABEL.test(textOf(node));

function ofLists() {
  return allSeen("dt").map((term) => {
    const holders = [];
    for (let next = term.nextElementSibling; next?.tagName === "DD"; next = next.nextElementSibling) holders.push(next);
    return { label: labelFrom(textOf(term)), holder: holders.length === 1 ? holders[0] : undefined, nodes: holders, element: term.closest("dl") ?? term };
  });
}

// As in <b>Status:</b> Open. The value runs to the next label or line.
function ofLabels(isFree) {
  const labels = allSeen("b, strong, label, span, div").filter((each) => each.childElementCount < 2 && each.textContent.trimEnd().endsWith(":"));
  return labels.filter((label) => isFree(label) && isLabel(label) && !label.control).map((label) => {
    const nodes = [];
    for (let next = label.nextSibling; next && !isLabel(next) && !(next.tagName === "BR" && nodes.some((node) => node.textContent.trim())); next = next.nextSibling) nodes.push(next);
    return { label: labelFrom(textOf(label)), nodes: nodes.filter((node) => !node.matches?.(".help, .helptext")), element: label };
  });
}

function ofLines(isFree) {
  return allSeen("li, p").filter((line) => !line.firstElementChild && isFree(line)).flatMap((line) => {
    const [, label, value] = ONE_LINE.exec(textOf(line)) ?? [];
    return label ? { label, value, element: line } : [];
  });
}

function pairOf({ label, value, holder, nodes = [holder] }) {
  const elements = nodes.filter((node) => node?.nodeType === Node.ELEMENT_NODE);
  const has = (selector) => elements.some((element) => element.matches(selector) || element.querySelector(selector));
  // A form's field is read with its form.
  if (!label || isSecretName(label) || has(CONTROLS) || has("table")) return [];
  const shown = value ?? (holder ? valueOf(holder, VALUE_CHARS) : valueOfNodes(nodes));
  const isUnknown = has(PRIVATE) || (shown === "" && (!elements.some(isSeen) || elements.some((element) => textOf(element))));
  return isUnknown ? [] : { label, value: shown };
}

// As on a link that reads "8 pages". Beside a table, such a count is that table's, and may be of a part.
function ofCounts(isFree) {
  return allSeen("a[href]").filter((link) => isFree(link.parentElement) && !link.closest("p")).flatMap((link) => {
    const [, value, things] = COUNT.exec(textOf(link)) ?? [];
    return value ? { label: `Number of ${things.toLowerCase()}`, value, element: link } : [];
  });
}

// `labelled` are the tables that hold labels and values, and `tables` the others.
export function readDetails(labelled, tables, captions) {
  const read = new Set([...labelled, ...tables].map(({ element }) => element));
  const isFree = (element) => !element.closest(ELSEWHERE) && !read.has(element.closest("table, [role=table], [role=grid]"));
  const captioned = captions.filter(({ caption }) => !isLabel(caption));
  const found = [...ofLists(), ...ofLabels(isFree), ...ofLines(isFree), ...captioned, ...(tables.length ? [] : ofCounts(isFree))];
  const loose = Map.groupBy(found, ({ element }) => titleOf(element));
  const groups = [...labelled, ...[...loose].map(([title, pairs]) => ({ title, pairs, element: pairs[0].element }))];
  // Where a label comes again, these are the items of a list, and no value is the page's own.
  const once = (pairs) => [...Map.groupBy(pairs, ({ label }) => label).values()].filter(({ length }) => length === 1).flat();
  return groups.map(({ title, pairs, element }) => ({ ref: refOf(element), title, pairs: once(pairs.flatMap(pairOf)) })).filter(({ pairs }) => pairs.length);
}
