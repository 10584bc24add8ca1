// Text typed into a form that has not been sent. It is stored if its control has `sp-draft`, and else leaving asks first.
import { toast } from "./notices.js";
import { findAbandoned, forget, keep, newKey } from "./store.js";

const TEXT = "textarea, input:is(:not([type]), [type=text], [type=email], [type=url], [type=tel])";
const entries = new Map();
const offeredTo = new WeakSet();

const isText = (control) => control.matches?.(TEXT);
const kindOf = (control) => `form.${control.id}`;
const joined = (texts) => texts.filter(Boolean).join("\n");

function entryOf(control) {
  if (!entries.has(control)) entries.set(control, { key: newKey(kindOf(control)), underWay: [], stored: false });
  return entries.get(control);
}

function track(control) {
  const entry = entryOf(control);
  const typed = control.value === control.defaultValue ? "" : control.value;
  const text = joined([...entry.underWay, typed]);
  if (!text) return dismiss(control);
  entry.stored = control.hasAttribute("sp-draft") && keep(entry.key, { text });
}

function dismiss(control) {
  if (entries.has(control)) forget(entries.get(control).key);
  entries.delete(control);
}

// Puts earlier text ahead of what has been typed since. One line has no room for two entries.
function giveBack(control, text) {
  if (control.value === control.defaultValue) control.value = text;
  else if (control.matches("textarea")) control.value = joined([text, control.value]);
  else if (text) toast(`Not sent: “${text}”`, { error: true });
}

export function hasUnsentText() {
  return [...entries].some(([control, { stored }]) => !stored && control.value !== control.defaultValue && control.checkVisibility());
}

// Resolves as `sent` does. What is typed in the meantime is still unsent.
export async function whileSending(controls, sent) {
  const values = controls.filter(isText).map((control) => [control, control.value]);
  if (!(await sent)) return false;
  for (const [control, value] of values) if (control.value === value) dismiss(control);
  return true;
}

// The form is cleared at once, so that the next message can be typed. A refusal brings the draft back.
export async function clearWhileSending(form, sent) {
  const before = [...form.elements].map((control) => ({ control, value: control.value, checked: control.checked }));
  const texts = before.filter(({ control }) => isText(control));
  for (const { control, value } of texts) entryOf(control).underWay.push(value);
  HTMLFormElement.prototype.reset.call(form);
  const succeeded = await sent;
  for (const { control, value, checked } of succeeded ? [] : before) {
    if (isText(control)) giveBack(control, value);
    else if (["checkbox", "radio"].includes(control.type)) control.checked = checked;
    else if (control.matches("select") || (control.value === control.defaultValue && control.type !== "file")) control.value = value;
  }
  for (const { control } of texts) {
    entryOf(control).underWay.shift();
    track(control);
  }
}

// The form keeps its text until the server has it. Then only what was sent is cleared.
export async function clearOnceSent(form, sent) {
  const before = new Map([...form.elements].filter(isText).map((control) => [control, control.value]));
  if (!(await sent)) return;
  const after = new Map([...before.keys()].map((control) => [control, control.value]));
  HTMLFormElement.prototype.reset.call(form);
  for (const [control, now] of after) {
    const sentText = before.get(control);
    if (now !== sentText) control.value = now.startsWith(sentText) ? now.slice(sentText.length) : now;
    track(control);
  }
}

function offerDrafts() {
  for (const control of document.querySelectorAll("[sp-draft][id]")) {
    if (offeredTo.has(control)) continue;
    offeredTo.add(control);
    findAbandoned(kindOf(control), ({ text }, key) => {
      if (!control.matches("textarea") && control.value !== control.defaultValue) return;
      giveBack(control, text);
      forget(key);
      track(control);
    });
  }
}

document.addEventListener("input", ({ target }) => {
  if (!isText(target) || target.hasAttribute("sp-input")) return;
  if (target.hasAttribute("sp-change") || target.form?.hasAttribute("sp-submit")) track(target);
});
document.addEventListener("sp:updated", offerDrafts);
offerDrafts();
