// Text typed into a form that has not been sent. It is stored if its control has `sp-draft`, and else leaving asks first.
import { gettext } from "./language.js";
import { toast } from "./notices.js";
import { findAbandoned, forget, keep, newKey } from "./store.js";
import { isTyped, isTypedSince, underWay } from "./typing.js";
import { elementOf, instanceOf, isShelved, stampOf, targetOf, widgetsAround } from "./widgets.js";

const SLOW_MS = 500;
const entries = new Map();
const offeredTo = new WeakSet();

const isDraft = (control) => control.matches("[sp-draft][id]");
const isText = (control) => isTyped(control) && control.type !== "password";
const typedIn = (control) => (control.value === control.defaultValue ? "" : control.value);
const joined = (texts) => texts.filter(Boolean).join("\n");

// Text that was typed about one product must not appear on another's page, so the widgets' tags are part of the name.
function placeOf(control) {
  const tags = widgetsAround(control).map((widget) => `${instanceOf(widget)}(${stampOf(widget)})`);
  const name = control.id || [control.form?.getAttribute("sp-submit"), control.name];
  // A widget that moves between records by itself names them on its form.
  const values = [...(control.form?.attributes ?? [])].filter(({ name }) => name.startsWith("sp-value-"));
  if (!isDraft(control)) tags.push(...values.map(({ value }) => value));
  return `form.${control.getAttribute("sp-draft") || [...tags, name].join()}`;
}

function entryOf(control) {
  if (!entries.has(control)) entries.set(control, { underWay: [], stored: false });
  return entries.get(control);
}

function track(control) {
  const entry = entryOf(control);
  const text = joined([...entry.underWay, typedIn(control)]);
  if (!text) return dismiss(control);
  if (control.isConnected && entry.place !== placeOf(control)) {
    forget(entry.key);
    Object.assign(entry, targetOf(control), { place: placeOf(control), form: control.form, dialog: control.closest("dialog") });
    if (isDraft(control)) entry.key = newKey(entry.place);
  }
  entry.stored = Boolean(entry.key) && keep(entry.key, { text });
}

function dismiss(control) {
  forget(entries.get(control)?.key);
  entries.delete(control);
}

// Puts earlier text ahead of what has been typed since. One line has no room for two entries.
function giveBack(control, text) {
  if (!typedIn(control)) control.value = text;
  else if (control.matches("textarea")) control.value = joined([text, control.value]);
  else if (text) toast(gettext("Not sent: “%(text)s”", { text }), { error: true });
}

const unsent = () => [...entries.keys()].filter((control) => control.value !== control.defaultValue);

// An `sp-input` sends its text by itself, so nothing waits for it unless its author has made it a draft.
const isAwaited = (control) => isDraft(control) || !control.matches("[sp-input]");

export const hasUnsentText = (form) => unsent().some((control) => form.contains(control) && isAwaited(control));

// Text in a form that the user has closed was given up.
export function wouldLoseText() {
  const isWanted = (control) => entries.get(control).isAside || (isAwaited(control) && (control.checkVisibility() || isShelved(control)));
  return unsent().some((control) => !entries.get(control).stored && isWanted(control));
}

// Resolves as `sent` does. What is typed in the meantime is still unsent.
export async function whileSending(controls, sent) {
  const values = controls.filter(isText).map((control) => [control, control.value]);
  if (!(await sent)) return false;
  for (const [control, value] of values) if (control.value === value) dismiss(control);
  return true;
}

function showUnderWay(control) {
  const output = document.querySelector(`[sp-sending="${CSS.escape(control.id)}"]`);
  if (output) output.textContent = joined(entries.get(control)?.underWay ?? []);
}

// The form is cleared at once, so that the next message can be typed. A refusal brings the draft back.
export async function clearWhileSending(form, sent) {
  const before = [...form.elements].map((control) => ({ control, value: control.value, checked: control.checked }));
  const texts = [...form.elements].filter(isText);
  for (const control of texts) entryOf(control).underWay.push(control.value);
  HTMLFormElement.prototype.reset.call(form);
  const slow = setTimeout(() => texts.forEach(showUnderWay), SLOW_MS);
  const succeeded = await sent;
  clearTimeout(slow);
  for (const { control, value, checked } of succeeded ? [] : before) {
    if (isText(control)) giveBack(control, value);
    else if (["checkbox", "radio"].includes(control.type)) control.checked = checked;
    else if (control.matches("select") || (control.value === control.defaultValue && control.type !== "file")) control.value = value;
  }
  for (const control of texts) {
    entryOf(control).underWay.shift();
    track(control);
    showUnderWay(control);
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
    // The reset has missed a control that left its form.
    if (now === sentText) control.value = control.defaultValue;
    else control.value = now.startsWith(sentText) ? now.slice(sentText.length) : now;
    track(control);
  }
}

// Says whether the control took the text. It is announced as if typed, so that `sp-input` sends it.
function offer(control, text) {
  if (!control.isConnected || (!control.matches("textarea") && typedIn(control))) return false;
  giveBack(control, text);
  control.dispatchEvent(new Event("input", { bubbles: true }));
  return true;
}

// A new control gets what was typed in its place before: on this page, or on one that has closed.
function offerDrafts() {
  for (const control of document.querySelectorAll("[sp-draft][id]")) {
    if (offeredTo.has(control)) continue;
    offeredTo.add(control);
    const place = placeOf(control);
    for (const earlier of unsent()) {
      if (earlier.isConnected || entries.get(earlier).place !== place) continue;
      if (offer(control, earlier.value)) dismiss(earlier);
    }
    findAbandoned(place, ({ text }, key) => offer(control, text) && forget(key));
  }
}

const isGone = (control) => !control.isConnected && !isShelved(control);
const isStillShown = ({ widget, stamp }) => stampOf(elementOf(widget)) === stamp;

// Text is given up if a command takes it away that came from its own form, as Cancel does, or from a widget that stays.
export async function whileActing(source, sent) {
  const form = source.closest("form");
  const widget = instanceOf(source);
  const own = unsent().filter((control) => control.isConnected && !isDraft(control) && instanceOf(control) === widget);
  const before = own.map((control) => [control, control.value, control.closest("[sp-widget]")]);
  if (!(await sent)) return;
  for (const [control, value, shownIn] of before) {
    const entry = entries.get(control);
    if (!entry || !isGone(control) || control.value !== value) continue;
    if ((form && entry.form === form) || (shownIn.isConnected && isStillShown(entry))) dismiss(control);
  }
}

async function setAside(control, entry) {
  entry.isAside = true;
  // It may be on its way.
  entry.isSettling = true;
  await Samepage.settled();
  entry.isSettling = false;
  followControls();
  if (!entries.has(control) || !entry.isAside || !typedIn(control) || entry.stored) return;
  toast(gettext("Not sent, and kept until you go back: “%(text)s”", { text: control.value }), { error: true });
}

function offerBack(earlier, { widget, place }) {
  const controls = [...(elementOf(widget)?.querySelectorAll(earlier.tagName) ?? [])];
  const control = controls.find((other) => isText(other) && placeOf(other) === place);
  if (control && offer(control, earlier.value)) dismiss(earlier);
}

// Text whose control has gone is set aside, until this page shows a control in the same place again.
export function followControls() {
  for (const [control, entry] of [...entries]) {
    if (!isGone(control)) entry.isAside = false;
    else if (entry.isAside) {
      if (!entry.isSettling && !isDraft(control) && typedIn(control)) offerBack(control, entry);
    } else if (entry.dialog?.open === false && !isDraft(control) && !entry.underWay.length) dismiss(control);
    else if (isAwaited(control) || !isStillShown(entry)) setAside(control, entry);
  }
}

// A search is nothing to lose, unless its author has made it a draft.
function isWorthKeeping(control) {
  if (!isText(control) || !control.matches("[sp-input], [sp-change], [sp-submit] *")) return false;
  return isDraft(control) || control.type !== "search";
}

// The user's own click or submit in its widget may replace a control's text, and so may the answer to that very text.
function isAskedFor(control) {
  const { message, source } = underWay();
  return source === control || (message?.via !== "input" && Boolean(elementOf(message?.widget)?.contains(control)));
}

function putText(control, text, start, end) {
  control.value = text;
  if (start !== null) control.setSelectionRange(start, end);
}

// A morph gives a new default to every control but the one with the focus. What counts is whether the server has its text.
export function keepingText(widget, morph) {
  const controls = [...widget.querySelectorAll("input, textarea")].filter(isText);
  const before = controls.map((control) => [control, control.value, control.defaultValue, control.selectionStart, control.selectionEnd]);
  morph();
  for (const [control, text, earlierDefault, ...selection] of before) {
    if (!control.isConnected || control.defaultValue === earlierDefault) continue;
    const entry = entries.get(control);
    const isUnsent = isTypedSince(control) || (entry && !isAskedFor(control));
    if (isUnsent && control.value !== text) {
      if (!entry || entry.place === placeOf(control)) putText(control, text, ...selection);
      else toast(gettext("Not sent: “%(text)s”", { text }), { error: true });
    } else if (!entry && !isUnsent && !underWay().message && isWorthKeeping(control) && control.value !== control.defaultValue) {
      putText(control, control.defaultValue, ...selection);
    }
  }
}

document.addEventListener("input", ({ target }) => isWorthKeeping(target) && track(target));
document.addEventListener("sp:updated", offerDrafts);
document.addEventListener("sp:updated", followControls);
document.addEventListener("sp:ready", offerDrafts);
