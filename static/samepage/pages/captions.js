// Labels that only their look marks as such: a caption over each of several values, as in a grid of facts.
import { allSeen, isSeen, labelFrom, textOf } from "./seeing.js";

const CAPTIONS = "small, span, div, p, b, strong, label, h4, h5, h6";
const FEWEST_ALIKE = 3;
const WORDS = /^(?=.*\p{L})(?:\S+ ){0,3}\S*[^\s.!?]$/u;
const FIGURE = /^\P{L}*\d\P{L}*\p{L}?$/u;
const NOT_FACTS = "nav, table, a, button, dl, li, select";

const isBlank = (node) => (node.nodeType === Node.ELEMENT_NODE ? !isSeen(node) : node.nodeType !== Node.TEXT_NODE || !node.data.trim());

function lookOf(element) {
  const { fontSize, fontWeight, color, textTransform } = getComputedStyle(element);
  return { size: parseFloat(fontSize), rest: `${fontWeight} ${color} ${textTransform}` };
}

// Larger text is a title, and what follows that is its description and no value.
function standsApart(caption, nodes) {
  const value = nodes.find((node) => node.nodeType === Node.ELEMENT_NODE && node.textContent.trim()) ?? caption.parentElement;
  const [own, ...others] = [caption, value, caption.parentElement].map(lookOf);
  return others.some((other) => own.size < other.size || (own.size === other.size && own.rest !== other.rest));
}

// A figure on a card comes before its caption as often as after it.
function partsOf(block) {
  const [first, ...rest] = [...block.childNodes].filter((node) => !isBlank(node));
  if (!first?.matches?.(`${CAPTIONS}, h2, h3`) || first.querySelector("table, form")) return undefined;
  const [caption, nodes] = rest.length === 1 && FIGURE.test(textOf(first)) ? [rest[0], [first]] : [first, rest];
  if (!caption.matches?.(CAPTIONS) || caption.control || caption.querySelector("a, button, input, select, div, p")) return undefined;
  const label = labelFrom(textOf(caption));
  return WORDS.test(label) && standsApart(caption, nodes) ? { label, nodes, element: block, caption } : undefined;
}

// Each has a `label`, the `nodes` of its value, and the `element` that holds both.
export function readCaptions() {
  const blocks = allSeen("div").filter((block) => block.childElementCount > 0 && block.childElementCount < 5 && !block.closest(NOT_FACTS));
  const alike = Map.groupBy(blocks.map(partsOf).filter(Boolean), ({ caption }) => `${caption.tagName} ${caption.className}`);
  // Where a label comes again, these are the items of a list, and each value is about another thing.
  const isRecord = (group) => group.length >= FEWEST_ALIKE && new Set(group.map(({ label }) => label)).size === group.length;
  return [...alike.values()].filter(isRecord).flat();
}
