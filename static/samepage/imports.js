// After an upload: what was skipped, and a choice of encoding for what was not Unicode.
import { post } from "./engine/bindings.js";

const sent = new WeakMap();
// In a corner and not modal, so that what was imported can be looked at meanwhile. On a phone it leaves the title in view.
const CORNER = { position: "fixed", inset: "auto 12px 12px auto", maxHeight: "max(50dvh, 100dvh - 260px)", margin: 0, overflow: "auto", zIndex: 1000 };
let card;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function chooser({ field, subject, label, sample, choices }) {
  const shown = make("p", { className: "sp-panel", dir: "auto" }, sample);
  const options = choices.map((choice) => new Option(`${choice.label}: ${choice.sample}`, choice.encoding));
  const select = make("select", { className: "sp-input", name: field }, ...options);
  select.onchange = () => (shown.textContent = choices[select.selectedIndex].sample);
  return [
    make("p", {}, `${subject} not in Unicode, read as ${label}.`),
    make("label", { className: "sp-field" }, `${subject} encoding`, select),
    shown,
  ];
}

async function importAgain(form, upload) {
  const selects = [...form.querySelectorAll("select")];
  for (const select of selects) {
    // A choice for the names alone leaves the text as it is. Names would follow the text's, so theirs is always sent.
    const untouched = select.name === "encoding" && select.selectedIndex === 0 && selects.length > 1;
    if (untouched) upload.body.delete(select.name);
    else upload.body.set(select.name, select.value);
  }
  const button = form.querySelector(".sp-primary");
  button.disabled = true;
  const { ok, reply, message } = await post(upload.address, upload.body);
  button.disabled = false;
  if (!ok) form.querySelector(".sp-error").textContent = message;
  else if (!report({ message, skipped: reply?.skipped }, upload)) Samepage.toast(message);
}

// Says whether there was anything to show.
function report({ message, readings = [], skipped = [] }, upload) {
  card?.remove();
  if (!readings.length && !skipped.length) return false;
  const opener = document.activeElement;
  const close = () => {
    card.remove();
    opener?.focus();
  };
  const heading = readings.length ? "Check the letters" : "Not everything was imported";
  let counts = message;
  for (const shownBelow of [...readings.map((reading) => reading.message), ...skipped]) counts = counts.replace(shownBelow, "");
  const form = make("form", { className: "sp-stack" }, make("h2", { className: "sp-title" }, heading), make("p", {}, counts));
  form.append(...readings.flatMap(chooser));
  if (readings.length) form.append(make("p", { className: "sp-hint" }, "If a sample looks wrong, choose the encoding in which it reads well."));
  if (skipped.length) {
    const rows = skipped.map((reason) => make("p", { className: "sp-notice sp-warning" }, `Skipped: ${reason}`));
    form.append(make("div", { className: "sp-stack sp-tight" }, ...rows));
  }
  const buttons = [make("button", { className: "sp-button", type: "button", onclick: close }, readings.length ? "Keep as imported" : "Close")];
  if (readings.length) buttons.push(make("button", { className: "sp-button sp-primary" }, "Use this encoding"));
  form.append(make("p", { className: "sp-error", role: "alert" }), make("div", { className: "sp-row sp-end" }, ...buttons));
  form.onsubmit = (event) => {
    event.preventDefault();
    importAgain(form, upload);
  };
  const dialog = make("div", { className: "sp-dialog", role: "dialog", ariaLabel: heading }, form);
  Object.assign(dialog.style, CORNER);
  dialog.onkeydown = ({ key }) => {
    if (key === "Escape") close();
  };
  card = make("div", { className: "sp-ui" }, dialog);
  document.body.append(card);
  // An upload takes a while, and the user may be writing something by now.
  if (!opener?.matches("textarea")) form.querySelector("select, button").focus();
  return true;
}

// The form's files are kept from here, because it is emptied before the reply is announced.
document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.hasAttribute("data-import-report")) return;
  // Django rewrites an upload's own name: "Tips&notes.md" would arrive as "Tips¬es.md".
  for (const file of formData.getAll("files")) formData.append("names", file.name);
  sent.set(target, { address: target.getAttribute("action"), body: formData });
});

document.addEventListener("sp:uploaded", (event) => {
  const { target, detail } = event;
  if (sent.has(target) && detail && report(detail, sent.get(target))) event.preventDefault();
  sent.delete(target);
});
