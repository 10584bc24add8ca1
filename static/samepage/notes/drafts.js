// The editor and the title show their drafts, what has become of them, and the choices when one cannot be saved.
import { config } from "../engine/socket.js";
import { pack } from "./packing.js";
import { begin, draftOf, drafts, drop, edit, isSaved, reconcile, retry, save, startSaving, stateOf } from "./saving.js";

const [PAUSE_MS, LONGEST_UNSAVED_MS] = [400, 3000];
const ROOM_FOR_OTHER_ARGUMENTS = 2000;
const LABELS = { saved: "Saved", saving: "Saving…", editing: "Editing the title", offline: "Offline, kept here", deleted: "Deleted" };
const FIELDS = { body: ".sp-note-editor", title: ".sp-note-title" };
// The field that was typed in since the last click, and whether the page lags behind the server to keep it.
let root, typingIn, staying;

const $ = (selector) => root.querySelector(selector);
const partOf = (field) => Object.keys(FIELDS).find((part) => field?.matches(FIELDS[part]));
const needsChoice = (draft) => !LABELS[stateOf(draft)];

export const isStaying = () => staying;

// The active note as the server has it.
function stored() {
  const data = $("[data-note]")?.dataset;
  return data && { ...data, id: Number(data.note), version: Number(data.version), deleted: "deleted" in data };
}

// Only the part that differs is replaced, so the caret and the scroll position stay with their text.
function setText(field, text) {
  const old = field.value;
  if (old === text) return;
  if (!old) {
    field.value = text;
    return field.setSelectionRange(0, 0);
  }
  let [start, tail] = [0, 0];
  while (start < old.length && old[start] === text[start]) start++;
  while (tail < Math.min(old.length, text.length) - start && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  field.setRangeText(text.slice(start, text.length - tail), start, old.length - tail, "preserve");
}

function showNote(note) {
  const shown = Object.keys(FIELDS).map((part) => draftOf(note.id, part)).filter(Boolean);
  for (const [part, selector] of Object.entries(FIELDS)) {
    setText($(selector), draftOf(note.id, part)?.text ?? note[part]);
    $(selector).readOnly = part === "title" && note.deleted;
  }
  const states = shown.map(stateOf);
  const state = states.find((state) => !LABELS[state]) ?? states[0] ?? (note.deleted ? "deleted" : "saved");
  $(".sp-note-status").dataset.state = state;
  $("[data-status]").textContent = LABELS[state] ?? "Not saved";
  for (const notice of root.querySelectorAll("[data-when]")) notice.hidden = !states.includes(notice.dataset.when);
  $("[data-theirs]").textContent = states.includes("conflict") ? note.body : "";
}

const stray = () => [...drafts].find((draft) => draft.id !== stored()?.id && needsChoice(draft));

export function refresh() {
  const note = stored();
  // While the page lags, a draft is the only current copy of its text here.
  for (const draft of staying ? [] : drafts) {
    if (isSaved(draft)) drop(draft);
    else if (draft.id === note?.id) reconcile(draft, note);
  }
  if (note) showNote(note);
  const left = stray();
  $("[data-stray]").hidden = !left;
  $("[data-stray-title]").textContent = left?.title ?? "";
  $("[data-stray-part]").textContent = left?.part === "title" ? "new title for" : "text in";
  for (const button of root.querySelectorAll("[data-stray] [data-part]")) button.hidden = button.dataset.part !== left?.part;
}

function typed({ target }) {
  const part = partOf(target);
  if (!part) return;
  const note = stored();
  const draft = draftOf(note.id, part) ?? begin({ ...note, part, base: note[part] });
  typingIn = target;
  // Half a title is not saved, because links would follow it.
  Object.assign(draft, { inherited: false, editing: part === "title", since: draft.since ?? Date.now() });
  edit(draft, target.value.toWellFormed());
  if (part === "body") Samepage.debounce(draft, () => save(draft), Date.now() - draft.since > LONGEST_UNSAVED_MS ? 0 : PAUSE_MS);
  refresh();
}

export function finishTitle() {
  for (const draft of [...drafts].filter(({ editing }) => editing)) {
    draft.editing = false;
    save(draft);
  }
  refresh();
}

export function revertTitle() {
  const draft = draftOf(stored().id, "title");
  if (draft) drop(draft);
  refresh();
}

// A click that is answered late, or a tab restored to another note, must not take away the field being typed in.
function stay({ detail: { content, waitFor } }) {
  if (!typingIn || typingIn !== document.activeElement || !content.querySelector(".sp-notes")) return;
  const { id, view } = stored();
  const next = content.querySelector(`[data-note="${id}"]`);
  const isHidden = content.querySelector(".sp-notes[data-browsing]") && !root.hasAttribute("data-browsing");
  if (next?.dataset.view === view && !isHidden) return;
  staying = true;
  const returned = Samepage.send(root, "return_to", { note_id: id, view }).then((succeeded) => {
    if (!succeeded) typingIn = undefined;
  });
  waitFor(returned);
}

export function updated() {
  staying = false;
  refresh();
}

// A draft goes only if nothing more was typed while the server dealt with it.
async function handOver(draft, action, args) {
  const { text } = draft;
  const succeeded = await Samepage.send(root, action, { body: pack(text), ...args });
  if (succeeded && draft.text === text) drop(draft);
  return succeeded;
}

const choices = {
  retry,
  async mine(draft) {
    const { text } = draft;
    const base = pack(draft.base);
    // Without the common text nothing can be merged, and the other version is set aside whole.
    const fits = new Blob([JSON.stringify([base, pack(text)])]).size < config.maxBytes - ROOM_FOR_OTHER_ARGUMENTS;
    if (await handOver(draft, "keep_mine", { note_id: draft.id, base: fits ? base : null })) draft.base = text;
  },
  theirs: (draft) => (draft.large ? drop(draft) : handOver(draft, "set_aside", { note_id: draft.id })),
  both: (draft) => handOver(draft, "save_copy", { title: draft.title }),
  discard: drop,
  review: (draft) => Samepage.send(root, "open", { note_id: draft.id }),
};

async function chosen({ target }) {
  const button = target.closest("[data-choice]");
  if (!button || button.hasAttribute("sp-pending")) return;
  const draft = button.closest("[data-stray]") ? stray() : draftOf(stored()?.id, button.dataset.part ?? "body");
  if (!draft) return;
  button.setAttribute("sp-pending", "");
  await choices[button.dataset.choice](draft);
  button.removeAttribute("sp-pending");
  refresh();
  $(FIELDS.body)?.focus();
}

export function keepDrafts(element) {
  root = element;
  startSaving(root, refresh);
  root.addEventListener("input", typed);
  root.addEventListener("click", chosen);
  // An update that removes the title also blurs it, and must finish first.
  root.addEventListener("focusout", ({ target }) => partOf(target) === "title" && queueMicrotask(finishTitle));
  document.addEventListener("click", ({ target }) => partOf(target) || stopTyping(), true);
  document.addEventListener("sp:updating", stay);
  new MutationObserver(refresh).observe(document.documentElement, { attributeFilter: ["sp-status"] });
}

export function stopTyping() {
  typingIn = undefined;
}
