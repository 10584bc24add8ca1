// From sp-* attributes to commands. Listeners are on the document, so morphing cannot double them.
import { toast } from "./notices.js";
import { config, enqueue, isOnline, sendAll, settled, unsettled } from "./socket.js";

const DEBOUNCE_MS = 100;
const debounced = new Map();

const instanceOf = (element) => element.closest("[sp-widget]").getAttribute("sp-widget");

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

// `source` is an element inside the widget, or the widget's id. What was typed earlier is sent first.
export function send(source, action, args = {}, via = "click") {
  flush();
  return enqueue({ widget: typeof source === "string" ? source : instanceOf(source), action, args, via });
}

function fixedValues(element) {
  const attributes = [...(element?.attributes ?? [])].filter(({ name }) => name.startsWith("sp-value-"));
  return Object.fromEntries(attributes.map(({ name, value }) => [name.slice(9).replaceAll("-", "_"), value]));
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

async function submit(form, submitter) {
  const args = { ...fixedValues(form), ...controlValues(form.elements), ...fixedValues(submitter) };
  if (submitter?.name) args[submitter.name] = submitter.value;
  const action = submitter?.getAttribute("sp-action") ?? form.getAttribute("sp-submit");
  const sent = send(form, action, args, "submit");
  if (!form.hasAttribute("sp-reset") || !isOnline()) {
    if ((await pending(form, sent)) && form.hasAttribute("sp-reset")) form.reset();
    return;
  }
  // Cleared at once, so that the next message can be typed. A refusal brings the draft back.
  const drafts = [...form.elements].map((control) => [control, control.value]);
  form.reset();
  if (await sent) return;
  for (const [control, draft] of drafts) if (!control.value) control.value = draft;
}

async function upload(form) {
  const options = { method: "POST", body: new FormData(form), headers: { "X-CSRFToken": config.csrf } };
  const response = await fetch(form.getAttribute("action"), options).catch(() => null);
  const body = await response?.json().catch(() => null);
  const fallback = response?.ok ? "Uploaded." : "The upload failed. Try again.";
  toast(body?.message ?? body?.detail ?? fallback, { error: !response?.ok });
  for (const input of form.querySelectorAll("input[type=file]")) input.value = "";
  if (response?.ok) form.dispatchEvent(new CustomEvent("sp:uploaded", { detail: body, bubbles: true }));
}

const isPlainClick = (event) => !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);

document.addEventListener("click", (event) => {
  const element = event.target.closest?.("[sp-click], a[href]");
  if (!element || event.defaultPrevented || (element.href && !isPlainClick(event))) return;
  if (element.hasAttribute("sp-click")) {
    if (element.target !== "_blank") event.preventDefault();
    if (confirmed(element)) pending(element, send(element, element.getAttribute("sp-click"), fixedValues(element)));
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
  const message = { widget: instanceOf(target), action: target.getAttribute("sp-input"), args: inputOf(target), via: "input" };
  debounce(target, () => enqueue(message), Number(target.getAttribute("sp-debounce") ?? DEBOUNCE_MS));
});

document.addEventListener("change", async ({ target }) => {
  if (target.type === "file" && target.form?.hasAttribute("sp-upload") && target.files.length) target.form.requestSubmit();
  if (!target.hasAttribute?.("sp-change")) return;
  const succeeded = await send(target, target.getAttribute("sp-change"), inputOf(target), "input");
  if (!succeeded && target.type === "checkbox") target.checked = target.defaultChecked;
});

addEventListener("beforeunload", (event) => {
  flush();
  sendAll();
  if (unsettled() && !isOnline()) event.preventDefault();
});
