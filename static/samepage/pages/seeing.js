// What the user can see, and its text. Every other reader takes its text from here.
import { masked, noteSecrets } from "./secrets.js";

// A widget says for itself what it shares.
export const OURS = "[sp-widget], .sp-isolated";
export const PRIVATE = "[data-sp-private]";
export const LINE_CHARS = 300;
const CLOSED = `${OURS}, ${PRIVATE}`;
const WORDLESS = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE", "SELECT", "TEXTAREA", "svg", "IFRAME", "OBJECT"]);
const INLINE = new Set("A ABBR B BDI CODE DATA EM I KBD MARK S SMALL SPAN STRONG SUB SUP TIME U".split(" "));
const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, .card-header, .panel-heading";
const CLIPPED_AWAY = /^(?:inset\((?:[5-9]\d|100)%|circle\(0(?:px|%)?[ )])/;
const TRANSPARENT = /(?:^rgba\(.*,| \/) 0\)$/;
let seen = new Map();
let headings = [];
// Asking the window costs as much as measuring an element.
let scrolled = { x: 0, y: 0 };
const VISIBLY = { visibilityProperty: true, opacityProperty: true };

export const all = (selector, within = document.body) => [...within.querySelectorAll(selector)];
export const allSeen = (selector, within) => all(selector, within).filter(isSeen);
export const isClosed = (element) => Boolean(element.closest(CLOSED));
export const precedes = (first, second) => Boolean(first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING);

export function lookAfresh() {
  seen = new Map(all(CLOSED).map((element) => [element, false]));
  scrolled = { x: scrollX, y: scrollY };
  noteSecrets();
  headings = allSeen(HEADINGS);
}

function shows(element) {
  const style = getComputedStyle(element);
  if (!element.checkVisibility(VISIBLY)) return style.display === "contents" && style.visibility === "visible";
  if (CLIPPED_AWAY.test(style.clipPath)) return false;
  // Measuring is slow, and a cell that is in its place has room for its text.
  if (element.cellIndex >= 0 && style.position === "static" && style.overflow === "visible") return true;
  const { width, height, x, y } = element.getBoundingClientRect();
  const isTiny = width <= 1 || height <= 1;
  if (!isTiny && x + width + scrolled.x > 0 && y + height + scrolled.y > 0) return true;
  if (!isTiny) return !["absolute", "fixed"].includes(style.position);
  // An element with no size of its own may still hold what is floated or positioned.
  return style.overflow === "visible" && style.clip === "auto" && style.clipPath === "none" && style.fontSize !== "0px";
}

export function isSeen(element) {
  if (element === document.body) return !element.closest(PRIVATE);
  if (!seen.has(element)) seen.set(element, Boolean(element.parentElement) && isSeen(element.parentElement) && shows(element));
  return seen.get(element);
}

// These styles hide an element's own text, and a child may undo them.
function isLegible(text) {
  if (!text.data.trim()) return true;
  const style = getComputedStyle(text.parentElement);
  const isBlank = TRANSPARENT.test(style.color) && style.backgroundClip !== "text";
  return !isBlank && parseFloat(style.textIndent) > -999 && style.fontSize !== "0px";
}

export function clipped(text, most = LINE_CHARS) {
  // Masked before the cut, because half of a secret would not be recognised.
  const whole = masked(text.slice(0, 20 * most)).replace(/[\s\0]+/g, " ").trim();
  return (whole.length > most ? `${whole.slice(0, most - 1)}…` : whole).toWellFormed();
}

function gather(node, without) {
  if (node.nodeType === Node.TEXT_NODE) return isLegible(node) ? node.data : "";
  if (node.nodeType !== Node.ELEMENT_NODE || WORDLESS.has(node.tagName)) return "";
  if (node.tagName === "BR") return " ";
  if (!isSeen(node) || (without && node.matches(without))) return "";
  let text = "";
  const isFolded = node.tagName === "DETAILS" && !node.open;
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (!isFolded || child.tagName === "SUMMARY") text += gather(child, without);
  }
  return INLINE.has(node.tagName) ? text : ` ${text} `;
}

// `without` is a selector of parts to leave out.
export const textOf = (element, without, most) => (element ? clipped(gather(element, without), most) : "");
export const textOfNodes = (nodes, without, most) => clipped(nodes.map((node) => gather(node, without)).join(""), most);
export const labelFrom = (text) => text.replace(/^[\s*]+|[\s:*]+$/g, "");

// The heading that an element comes under: the last before it, unless that is shut inside another section.
export function titleOf(element) {
  const SECTION = "section, article, aside, nav, fieldset, form, dialog, table, .card, .module";
  const heading = headings.findLast((each) => precedes(each, element) && (each.closest(SECTION)?.contains(element) ?? true));
  return labelFrom(textOf(heading, "button"));
}

export function selectedText() {
  const selection = getSelection();
  if (!selection.rangeCount || selection.isCollapsed) return "";
  const range = selection.getRangeAt(0);
  const root = range.commonAncestorContainer;
  const walker = document.createTreeWalker(root.parentElement ?? root, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let node; (node = walker.nextNode()) && text.length < 4000; ) {
    const parent = node.parentElement;
    if (!range.intersectsNode(node) || WORDLESS.has(parent.tagName) || !isSeen(parent) || !isLegible(node) || parent.matches("details:not([open])")) continue;
    const start = node === range.startContainer ? range.startOffset : 0;
    // A part of a secret would pass the mask, so text that has one is taken whole.
    const part = masked(node.data) === node.data ? node.data.slice(start, node === range.endContainer ? range.endOffset : undefined) : node.data;
    text += INLINE.has(parent.tagName) ? part : ` ${part} `;
  }
  return clipped(text, 2000);
}
