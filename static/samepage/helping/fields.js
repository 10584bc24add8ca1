// Reading and writing one field. Its state is its text, or else the options or boxes that are chosen.
import { all } from "../pages/seeing.js";

// `code` is one of `FAULTS` in widgets/proposals/outcomes.py.
export class Fault extends Error {
  constructor(code) {
    super(code);
    this.code = code;
  }
}

const DRAWN = ".select2, .chosen-container, .ts-wrapper";
const isBox = (control) => ["radio", "checkbox"].includes(control.type);
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// The admin keeps a jQuery of its own, beside any that the page has.
export const jQueries = () => [window.django?.jQuery, window.jQuery].filter(Boolean);

// The control, with the other radio buttons or checkboxes of its name.
export function groupOf(control) {
  if (!isBox(control) || !control.name) return [control];
  return all("input").filter((other) => isBox(other) && other.name === control.name && other.form === control.form);
}

// What the user sees of it.
export function drawnAs(group) {
  return group.map((control) => {
    if (control.options && control.nextElementSibling?.matches(DRAWN)) return control.nextElementSibling;
    return isBox(control) && !control.checkVisibility({ opacityProperty: true }) ? (control.labels[0] ?? control) : control;
  });
}

export function stateOf(group) {
  const [first] = group;
  if (first.options) return [...first.selectedOptions];
  return isBox(first) ? group.filter(({ checked }) => checked) : first.value;
}

// An input mask may add its own punctuation, which in a number would be another value.
export function holds(group, wanted, { exactly = false } = {}) {
  const state = stateOf(group);
  if (typeof wanted === "string") return state === wanted || (!exactly && group[0].type !== "number" && Boolean(state) && letters(state) === letters(wanted));
  const values = (chosen) => JSON.stringify(chosen.map(({ value }) => value).sort());
  return values(state) === values(wanted);
}

function announce(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}

function putBoxes(group, wanted) {
  for (const box of group) {
    if (box.checked === wanted.includes(box)) continue;
    // React hears only a click. No click unchecks a radio button.
    if (box.type === "checkbox" || !box.checked) box.click();
    else if (!wanted.length) {
      box.checked = false;
      announce(box);
    }
  }
}

function putOptions(select, wanted) {
  for (const option of wanted) {
    if (![...select.options].some(({ value }) => value === option.value)) select.add(option);
  }
  select.selectedIndex = -1;
  for (const option of select.options) {
    if (wanted.some(({ value }) => value === option.value)) option.selected = true;
  }
  select.tomselect?.sync();
  select.dispatchEvent(new Event("chosen:updated"));
  announce(select);
}

export function put(group, wanted) {
  const [control] = group;
  if (isBox(control)) return putBoxes(group, wanted);
  if (control.options) return putOptions(control, wanted);
  // By the prototype, because React watches the element's own property and would see no change.
  Object.getOwnPropertyDescriptor(control.matches("textarea") ? HTMLTextAreaElement.prototype : HTMLInputElement.prototype, "value").set.call(control, wanted);
  control._flatpickr?.setDate(wanted, false);
  announce(control);
}
