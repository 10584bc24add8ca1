// From sp-* attributes to commands. Listeners are on the document, so morphing cannot double them.
import { gettext } from "./language.js";
import { dismissErrors, toast } from "./notices.js";
import { request } from "./requests.js";
import { enqueue, findRoots, isOnline, remount, settled, unsettled, wouldLoseCommands } from "./socket.js";
import { clearOnceSent, clearWhileSending, followControls, whileActing, whileSending, wouldLoseText } from "./unsent.js";
import { elementOf, specOf, stampOf, targetOf } from "./widgets.js";

const DEBOUNCE_MS = 100;
const VALUE_PREFIX = "sp-value-";
const debounced = new Map();
const rootsAndSpecs = () => findRoots().flatMap((root) => [root, specOf(root)]);
let roots = rootsAndSpecs();
let lastClick;

export function debounce(key, send, wait = DEBOUNCE_MS) {
  clearTimeout(debounced.get(key)?.timer);
  const run = () => {
    clearTimeout(debounced.get(key)?.timer);
    debounced.delete(key);
    send();
  };
  debounced.set(key, { run, timer: setTimeout(run, wait) });
}

export function flush() {
  for (const { run } of [...debounced.values()]) run();
}

// A host's own htmx or script may swap widgets in and out of the page. What was typed in the old ones is sent first.
function followRoots() {
  const found = rootsAndSpecs();
  if (found.length === roots.length && found.every((part, index) => part === roots[index])) return;
  roots = found;
  flush();
  remount(findRoots().map(specOf));
}

const observer = new MutationObserver(() => {
  followRoots();
  followControls();
});
observer.observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["sp-spec"] });

// `source` is an element inside the widget, or the widget's id. What was typed earlier is sent first.
export function send(source, action, args = {}, via = "click") {
  followRoots();
  flush();
  const target = typeof source === "string" ? { widget: source, stamp: stampOf(elementOf(source)) } : targetOf(source);
  const sent = enqueue({ ...target, action, args, via });
  const element = typeof source === "string" ? elementOf(source) : source;
  if (element && via === "click") whileActing(element, sent);
  return sent;
}

function fixedValues(element) {
  const attributes = [...(element?.attributes ?? [])].filter(({ name }) => name.startsWith(VALUE_PREFIX));
  return Object.fromEntries(attributes.map(({ name, value }) => [name.slice(VALUE_PREFIX.length).replaceAll("-", "_"), value]));
}

function controlValues(controls) {
  const values = {};
  for (const control of controls) {
    const { name, type, value, checked } = control;
    if (!name || control.disabled || name === "csrfmiddlewaretoken" || ["submit", "button", "file"].includes(type)) continue;
    if (type === "select-multiple") values[name] = [...control.selectedOptions].map((option) => option.value);
    else if (type === "checkbox" && !control.hasAttribute("value")) values[name] = checked;
    else if (type === "checkbox") values[name] = [...(values[name] ?? []), ...(checked ? [value] : [])];
    else if (type !== "radio" || checked) values[name] = value;
  }
  return values;
}

async function pending(element, work) {
  element.setAttribute("sp-pending", "");
  const succeeded = await work;
  element.removeAttribute("sp-pending");
  return succeeded;
}

const confirmed = (element) => !element?.hasAttribute("sp-confirm") || confirm(element.getAttribute("sp-confirm"));

function submit(form, submitter) {
  const args = { ...fixedValues(form), ...controlValues(form.elements), ...fixedValues(submitter) };
  if (submitter?.name) args[submitter.name] = submitter.value;
  const action = submitter?.getAttribute("sp-action") ?? form.getAttribute("sp-submit");
  const sent = send(form, action, args, "submit");
  if (!form.hasAttribute("sp-reset")) pending(form, whileSending([...form.elements], sent));
  else if (isOnline()) clearWhileSending(form, sent);
  else pending(form, clearOnceSent(form, sent));
}

export async function post(address, body) {
  const response = await request(address, { method: "POST", body }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  const fallback = response?.ok ? gettext("Uploaded.") : gettext("The upload failed. Try again.");
  return { ok: Boolean(response?.ok), reply, message: reply?.message ?? reply?.detail ?? fallback };
}

// A script that shows the outcome by itself cancels `sp:uploaded`.
async function upload(form) {
  const { ok, reply, message } = await post(form.getAttribute("action"), new FormData(form));
  for (const input of form.querySelectorAll("input[type=file]")) input.value = "";
  const uploaded = new CustomEvent("sp:uploaded", { detail: reply, bubbles: true, cancelable: true });
  if (!ok || form.dispatchEvent(uploaded)) toast(message, { error: !ok });
}

const isPlainClick = (event) => !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);

const isSecondClick = (event, element) => event.detail > 1 && element === lastClick?.element;

// A double click is one click if the first leads somewhere: it moves the focus, adds a widget or takes its own button
// away. A counter or a stepper does none of these, so each of its clicks counts.
function click(event, element) {
  const isRepeat = isSecondClick(event, element);
  if (!isRepeat) lastClick = { element, isFinal: element.hasAttribute("sp-once") };
  const first = lastClick;
  if ((isRepeat && first.isFinal) || !confirmed(element)) return;
  flush();
  const message = { ...targetOf(element), action: element.getAttribute("sp-click"), args: fixedValues(element), via: "click" };
  const sent = enqueue(message, {
    isNeedless: () => isRepeat && first.isFinal,
    answered: ({ ledOn }) => (first.isFinal ||= ledOn || !element.checkVisibility()),
  });
  whileActing(element, sent);
  pending(element, sent);
}

// The second press must not take the focus back from where the first click sent it.
document.addEventListener("mousedown", (event) => {
  if (isSecondClick(event, event.target.closest?.("[sp-click]")) && lastClick.isFinal) event.preventDefault();
});

// An error is about the last thing that was tried.
for (const type of ["click", "submit"]) {
  document.addEventListener(type, ({ target }) => target.closest?.(".sp-tray") || dismissErrors(), true);
}

// A link that opens another tab anyway does the same for any kind of click, so its action runs too.
document.addEventListener("auxclick", (event) => {
  const link = event.target.closest?.("a[sp-click][target=_blank]");
  if (link && event.button === 1) click(event, link);
});

document.addEventListener("click", (event) => {
  const element = event.target.closest?.("[sp-click], a[href]");
  if (!element || event.defaultPrevented || (element.href && element.target !== "_blank" && !isPlainClick(event))) return;
  if (element.hasAttribute("sp-click")) {
    if (element.target !== "_blank") event.preventDefault();
    click(event, element);
    return;
  }
  flush();
  if (!unsettled() || !isOnline() || element.target) return;
  // The next page is rendered from the database, so what was typed must be there first.
  event.preventDefault();
  settled().then(() => element.isConnected ? element.click() : location.assign(element.href));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !form.matches("[sp-submit], [sp-upload]")) return;
  event.preventDefault();
  if (form.hasAttribute("sp-pending") || !confirmed(form) || !confirmed(event.submitter)) return;
  if (form.hasAttribute("sp-upload")) pending(form, upload(form));
  else submit(form, event.submitter);
});

const inputOf = (control) => ({ ...fixedValues(control), ...controlValues([control]) });

document.addEventListener("input", ({ target }) => {
  if (!target.hasAttribute?.("sp-input")) return;
  const message = { ...targetOf(target), action: target.getAttribute("sp-input"), args: inputOf(target), via: "input" };
  const sendInput = () => whileSending([target], enqueue(message, { source: target }));
  debounce(target, sendInput, Number(target.getAttribute("sp-debounce") ?? DEBOUNCE_MS));
});

document.addEventListener("change", async ({ target }) => {
  if (target.type === "file" && target.form?.hasAttribute("sp-upload") && target.files.length) target.form.requestSubmit();
  if (!target.hasAttribute?.("sp-change")) return;
  const succeeded = await whileSending([target], send(target, target.getAttribute("sp-change"), inputOf(target), "input"));
  if (!succeeded && target.type === "checkbox") target.checked = target.defaultChecked;
});

// A socket that looks open may have been dead for a while, so only an acknowledgement counts.
addEventListener("beforeunload", (event) => {
  flush();
  if (wouldLoseCommands() || wouldLoseText()) event.preventDefault();
});
