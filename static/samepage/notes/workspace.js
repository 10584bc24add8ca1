// The workspace's links, keys and address. Typing is in drafts.js.
import "../imports.js";
import { chosen, finishTitle, refresh, revertTitle, stay, typed } from "./drafts.js";
import { $, findRoot, root } from "./root.js";
import { startSaving } from "./saving.js";

const BOX = /\[[ x]\]/i;
const slug = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const positions = new Map();
let shown, titleSuffix, wasEditing;

function showHeading(hash) {
  const wanted = slug(decodeURIComponent(hash.replace(/%(?![\da-f]{2})/gi, "")).split("#").at(-1));
  const headings = [...root.querySelectorAll(".sp-prose :is(h1, h2, h3, h4, h5, h6)")];
  if (wanted) headings.find((heading) => slug(heading.textContent) === wanted)?.scrollIntoView();
}

function showFootnote(mark) {
  const labels = [...root.querySelectorAll(".sp-footnote > sup")];
  labels.find((label) => label.textContent === mark.textContent)?.scrollIntoView({ block: "center" });
}

async function follow(link) {
  const { hash, dataset } = link;
  const args = { note_id: $("[data-note]").dataset.note, target: dataset.link };
  if (!args.target || (await Samepage.send(root, "follow", args))) showHeading(hash);
}

function tick(line) {
  const editor = $(".sp-note-editor");
  const lines = editor.value.split("\n");
  const previewed = $("[data-note]").dataset.body.split("\n");
  // The preview may lag behind the editor. Its line is the same task only if nothing but ticks has changed down to there.
  const unticked = (text) => text?.replace(BOX, "[ ]");
  const lags = previewed.slice(0, line + 1).some((text, index) => unticked(text) !== unticked(lines[index]));
  if (lags) return Samepage.toast("The preview is behind your text. Tick the task in the editor.");
  lines[line] = lines[line].replace(BOX, previewed[line].match(BOX)[0] === "[ ]" ? "[x]" : "[ ]");
  editor.value = lines.join("\n");
  editor.dispatchEvent(new Event("input", { bubbles: true }));
  Samepage.flush();
}

function focusOn(part) {
  const control = $({ title: ".sp-note-title", text: ".sp-note-editor", undo: "[data-undo]" }[part]);
  control?.focus();
  if (part === "title") control?.select();
}

function updated() {
  refresh();
  // After the update's effects, which may add a history entry for this address.
  queueMicrotask(showAddress);
  const editor = $(".sp-note-editor");
  if (editor === shown) return;
  shown = editor;
  $(".sp-notes-tab:has([aria-current])")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (!editor) return;
  // Keys that were meant for an editor must not fall on the page.
  if (wasEditing) editor.focus();
  const [caret, top] = positions.get(editor.id) ?? [0, 0];
  editor.setSelectionRange(caret, caret);
  editor.scrollTop = top;
}

function showAddress() {
  const { address, name } = root.dataset;
  if (!address) return;
  if (location.pathname !== address) history.replaceState(history.state, "", address);
  document.title = name + titleSuffix;
}

function moved({ target }) {
  if (!target.matches?.(".sp-note-editor")) return;
  positions.set(target.id, [target.selectionStart, target.scrollTop]);
}

function scrolled({ target }) {
  const preview = $(".sp-note-preview");
  if (!target.matches(".sp-note-editor") || !preview) return;
  const share = target.scrollTop / Math.max(1, target.scrollHeight - target.clientHeight);
  preview.scrollTop = share * (preview.scrollHeight - preview.clientHeight);
}

function clicked(event) {
  const { target } = event;
  const link = target.closest("a[data-link]");
  if (link && !(event.metaKey || event.ctrlKey || event.shiftKey)) {
    event.preventDefault();
    follow(link);
  }
  target.closest(".sp-menu-item")?.closest(":popover-open")?.hidePopover();
  if (target.matches(".sp-footnote-mark")) showFootnote(target);
  if (target.matches("[data-line]")) tick(Number(target.dataset.line));
  if (target.closest("[data-import]")) $("input[type=file]").click();
  if (target.closest("[data-rename]")) focusOn("title");
}

async function openFirst() {
  Samepage.flush();
  await Samepage.settled();
  $(".sp-notes-list a")?.click();
}

function pressed(event) {
  const { target, key } = event;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  const command = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && key;
  if (event.isComposing) return;
  if (command === "s") saveNow();
  else if (command === "e" && $("[data-note]")) toggleView();
  else if (key === "Enter" && target.matches(".sp-note-title")) $(shown.offsetParent ? ".sp-note-editor" : ".sp-note-preview").focus();
  else if (key === "Escape" && target.matches(".sp-note-title")) revertTitle();
  else if (key === "Enter" && target.matches("[name=query]")) openFirst();
  else if (step && target.matches("[name=query], .sp-notes-list a")) {
    const stops = [...root.querySelectorAll("[name=query], .sp-notes-list a")];
    stops[stops.indexOf(target) + step]?.focus();
  } else return;
  event.preventDefault();
}

function saveNow() {
  finishTitle();
  Samepage.flush();
}

async function toggleView() {
  const view = $("[data-note]").dataset.view === "preview" ? "edit" : "preview";
  await Samepage.send(root, "set_view", { view });
  if (!Samepage.typingOn()) $(view === "edit" ? ".sp-note-editor" : ".sp-note-preview")?.focus();
}

function dropped(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  if (event.type !== "drop") return;
  $("input[type=file]").files = event.dataTransfer.files;
  $("[sp-upload]").requestSubmit();
}

function start() {
  titleSuffix = document.title.replace(root.dataset.place, "");
  startSaving(refresh);
  new MutationObserver(refresh).observe(document.documentElement, { attributeFilter: ["sp-status"] });
  showHeading(location.hash);
}

function listen() {
  root.addEventListener("input", typed);
  root.addEventListener("click", chosen);
  root.addEventListener("click", clicked);
  root.addEventListener("keydown", pressed);
  root.addEventListener("scroll", scrolled, true);
  // An update that removes the title also blurs it, and must finish first.
  root.addEventListener("focusout", ({ target }) => target.matches(".sp-note-title") && queueMicrotask(finishTitle));
  for (const type of ["scroll", "focusout"]) root.addEventListener(type, moved, true);
  for (const type of ["dragover", "drop"]) root.addEventListener(type, dropped);
}

function attach() {
  const isFirst = !root;
  if (!findRoot()) return;
  listen();
  if (isFirst) start();
  updated();
}

// The engine's events come from the widget around the root.
const on = (type, listener) => document.addEventListener(type, (event) => event.target === root?.parentElement && listener(event));

on("sp:late", stay);
on("sp:updated", updated);
on("sp:focus-on", ({ detail }) => Samepage.typingOn() || focusOn(detail.part));
on("sp:workspace-renamed", () => Samepage.typingOn() || $("dialog[open]")?.close());
document.addEventListener("sp:updating", () => (wasEditing = document.activeElement === shown));
document.addEventListener("sp:updated", attach);
attach();
