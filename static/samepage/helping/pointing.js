// Bringing an element into view and outlining it.
import { elementAt } from "../pages/refs.js";
import { drawnAs, groupOf } from "./fields.js";

const MARK = "data-sp-pointed";
const SHOWN_MS = 8000;
const CLEARED_MS = 2500;
let timer;

// The floating chat turns see-through for a moment if it lies over the element.
export function reveal(element) {
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const cover = document.elementFromPoint(x + width / 2, y + height / 2)?.closest(".sp-floating-panel");
  cover?.animate({ opacity: [1, 0.1, 0.1, 1], offset: [0, 0.1, 0.9, 1] }, CLEARED_MS);
}

function clear() {
  for (const element of document.querySelectorAll(`[${MARK}]`)) element.removeAttribute(MARK);
}

// False if none of them is on the page any more.
export function pointAt(refs) {
  const elements = refs.map(elementAt).filter(Boolean).flatMap((element) => drawnAs(groupOf(element)));
  const shown = elements.filter((element) => element.checkVisibility());
  clear();
  clearTimeout(timer);
  timer = setTimeout(clear, SHOWN_MS);
  for (const element of shown) element.setAttribute(MARK, "");
  if (shown.length) reveal(shown[0]);
  return shown.length > 0;
}
