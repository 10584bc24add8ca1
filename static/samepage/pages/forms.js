// Forms and formsets: each field's label, value and errors.
import { refOf } from "./refs.js";
import { isSecret, isSecretName } from "./secrets.js";
import { all, allSeen, clipped, isClosed, isSeen, labelFrom, precedes, textOf, titleOf } from "./seeing.js";
import { CONTROLS, choiceText, isShown, labelText, optionText, valueOfControls } from "./values.js";

export const ERRORS = ".errorlist, .invalid-feedback, .error-message, .field-error, .form-error, .has-error .help-block, form .text-danger";
// Parts of other controls, which hold no value of their own.
const PARTS = ".select2 *, .chosen-container *, .selector-available *, .selector-filter *";
const SEARCHING = "[type=search], [role=search] *, .dt-length *, .dataTables_length *";
const ROW = ".form-row, .form-group, .field, .w-field__wrapper";
const KINDS = { number: "number", range: "number", date: "date", time: "time", "datetime-local": "datetime", file: "file", radio: "choice", "select-one": "choice", "select-multiple": "choices" };
const MOST_OPTIONS = 100;
const MOST_ERRORS = 10;

// The server's error for a field stands until the user edits it. The browser's own counts once it has stopped a submit.
const edited = new WeakMap();
const refused = new WeakSet();
const showing = new WeakMap();
const firstValues = new WeakMap();
for (const type of ["input", "change"]) document.addEventListener(type, ({ target }) => edited.set(target, showing.get(target)), true);
document.addEventListener("invalid", ({ target }) => refused.add(target), true);

const isChoice = (control) => ["radio", "checkbox"].includes(control.type);

function labelOf(group, headings, captions) {
  const [first] = group;
  const named = (first.getAttribute("aria-labelledby") ?? "").split(" ").map((id) => labelText(document.getElementById(id)));
  const own = group.length > 1 ? "" : [...(first.labels ?? [])].map(labelText).find(Boolean) || named.join(" ").trim();
  const around = () => labelText(first.closest(`${ROW}, ${group.length > 1 ? "fieldset" : ROW}`)?.querySelector("legend, label"));
  const captioned = () => captions.findLast(({ element }) => element.contains(first) && all(CONTROLS, element).length === group.length)?.label;
  const label = headings.get(first.closest("td")) || own || around() || captioned() || clipped(first.ariaLabel || first.placeholder || first.name?.replace(/^.+-\d+-/, "").replaceAll("_", " ") || "");
  // The admin gives the two halves of a date and time one label.
  if (first.closest(".datetime")) return `${around() || label} ${first.matches(".vTimeField") ? "time" : "date"}`.replace(/\b(date|time) \1$/i, "$1");
  return first.closest(".selector") ? around() || label : labelFrom(label);
}

function kindOf(group) {
  const [first] = group;
  if (first.type === "checkbox") return group.length > 1 ? "choices" : "flag";
  if (first.matches("select[data-ajax--url], select[data-autocomplete-light-url]")) return "lookup";
  if (first.matches(".vDateField, .hasDatepicker, .flatpickr-input")) return "date";
  return first.matches(".vTimeField") ? "time" : (KINDS[first.type] ?? "text");
}

function groupOf(control) {
  const [, prefix, number] = /^(.+)-(\d+)-[^-]+$/.exec(control.name) ?? [];
  if (!prefix || !control.form?.elements[`${prefix}-TOTAL_FORMS`]) return "";
  const title = textOf(control.closest(".inline-group")?.querySelector("h2"), "", 100) || clipped(prefix.replace(/_set$/, "").replaceAll("_", " "), 100);
  return `${title}, row ${Number(number) + 1}`;
}

// A script may set a value with no event, and the user may have typed before the first reading.
function hasChanged(group, value) {
  const [first] = group;
  if (!firstValues.has(first)) firstValues.set(first, edited.has(first) ? undefined : value);
  return firstValues.get(first) !== value;
}

const isOffered = (option) => !isClosed(option) && [option, option.closest("optgroup")].every((each) => !each || (!each.hidden && getComputedStyle(each).display !== "none"));

function fieldOf(group, label) {
  const [first] = group;
  const value = valueOfControls(group);
  const isWithheld = group.some(isSecret) || (!isChoice(first) && isSecretName(label));
  const options = first.options ? [...first.options].slice(0, MOST_OPTIONS).filter((option) => option.value && isOffered(option)).map(optionText) : [];
  const isFixed = first.matches(":disabled, [readonly], [type=file], [contenteditable], .selector select");
  return {
    ref: refOf(first),
    label,
    group: groupOf(first),
    kind: kindOf(group),
    value: isWithheld ? null : value,
    options: isWithheld ? [] : group.length > 1 ? group.slice(0, MOST_OPTIONS).map(choiceText) : options,
    required: Boolean(first.required || first.ariaRequired === "true" || first.labels?.[0]?.matches(".required")),
    editable: !isWithheld && !isFixed,
    changed: isWithheld ? edited.has(first) : hasChanged(group, value),
    errors: [],
  };
}

// The group of controls that an error is about, if it is about one.
function ownerOf(error, groups) {
  if (error.matches(".nonfield, .nonform")) return undefined;
  const ids = [error.id, error.parentElement.id].filter(Boolean);
  const describes = (control) => ["aria-describedby", "aria-errormessage"].some((name) => control.getAttribute(name)?.split(" ").some((id) => ids.includes(id)));
  const described = groups.find((group) => group.some(describes));
  if (described) return described;
  for (let around = error.parentElement; around; around = around.parentElement) {
    const near = groups.filter(([first]) => around.contains(first));
    // It is about a control that is not read, and so not about that one's neighbour.
    if (!near.length && around.querySelector(CONTROLS)) return undefined;
    if (near.length === 1 || (near.length && around.matches(ROW))) return near[0];
    // Django's `as_p` puts a field's errors just before its paragraph.
    if (near.length) return error.matches(".errorlist") ? near.find(([first]) => error.nextElementSibling?.contains(first) && precedes(error, first)) : undefined;
  }
}

function readErrors(form, groups, fields) {
  const general = [];
  const shown = form ? allSeen(ERRORS, form).filter((error) => !error.querySelector(ERRORS)) : [];
  for (const error of shown) {
    const items = all("li", error);
    const texts = (items.length ? items : [error]).map((item) => textOf(item)).filter((text) => /\p{L}/u.test(text));
    const group = ownerOf(error, groups);
    for (const control of group ?? []) showing.set(control, error);
    if (!group) general.push(...texts);
    else if (!group.some((control) => edited.get(control) === error)) fields.get(group).errors.push(...texts);
  }
  for (const group of groups) {
    const field = fields.get(group);
    const stopped = group.find((control) => refused.has(control) && !control.validity.valid);
    // The browser's message may quote what was typed.
    if (stopped) field.errors.push(field.value === null && stopped.value ? "This is not valid." : clipped(stopped.validationMessage));
    field.errors = [...new Set(field.errors)].slice(0, MOST_ERRORS);
  }
  return general.slice(0, MOST_ERRORS);
}

// A form that `samepage_share` covers has had its fields chosen by its author.
function isShared(form, controls) {
  return all(".sp-shared[data-names]").some((marker) => {
    const names = marker.dataset.names.split(" ");
    return marker.closest("form") ? marker.closest("form") === form : controls.some(({ name }) => names.includes(name));
  });
}

// These search or page through a list, whichever form they stand in.
const isSearching = (control) => control.matches(SEARCHING) || /^(?:search|filter)\b/i.test(control.placeholder ?? "");

export function readForms(tables, captions) {
  const headings = new Map(tables.flatMap(({ columns }) => columns.flatMap(({ cells, heading }) => cells.map((cell) => [cell, heading]))));
  const rows = new Set(tables.flatMap(({ rowElements }) => rowElements));
  const isField = (control) => !control.matches(PARTS) && !control.closest("thead") && (headings.has(control.closest("td, th")) || !rows.has(control.closest("tr")));
  const controls = [...all(CONTROLS).filter(isShown), ...all("[contenteditable=true][role=textbox]").filter(isSeen)].filter(isField);
  const byForm = Map.groupBy(controls, (control) => (isSearching(control) ? undefined : (control.form ?? control.closest("form"))));
  return [...byForm].filter(([form, own]) => !isShared(form, own)).map(([form, own]) => {
    const groups = [...Map.groupBy(own, (control) => (isChoice(control) && control.name) || control).values()];
    const fields = new Map(groups.map((group) => [group, fieldOf(group, labelOf(group, headings, captions))]));
    const errors = readErrors(form, groups, fields);
    const element = form ?? own[0];
    const narrows = form === undefined || Boolean(form?.matches("[method=get i], #changelist-form"));
    return { ref: refOf(element), title: titleOf(element), narrows, fields: [...fields.values()].filter(({ label }) => label), errors };
  });
}
