// The editor and the title show their drafts, what has become of them, and the choices when one cannot be saved.
import { config } from "../engine/socket.js";
import { pack } from "./packing.js";
import { $, root } from "./root.js";
import { begin, draftOf, drafts, drop, edit, isSaved, reconcile, retry, save, stateOf } from "./saving.js";

const PAUSE_MS = 400;
const LONGEST_UNSAVED_MS = 3000;
const ROOM_FOR_OTHER_ARGUMENTS = 2000;
const LABELS = {
  saved: "Saved",
  saving: "Saving…",
  editing: "Editing the title",
  offline: "Offline, kept here",
  unkept: "Offline, so keep this tab open",
  deleted: "Deleted",
};
const FIELDS = { body: ".sp-note-editor", title: ".sp-note-title" };
let returning = false;

const partOf = (field) => Object.keys(FIELDS).find((part) => field?.matches(FIELDS[part]));
const needsChoice = (draft) => !LABELS[stateOf(draft)];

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
  let start = 0;
  let tail = 0;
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
  for (const draft of root.closest("[sp-held]") ? [] : drafts) {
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

export function typed({ target }) {
  const part = partOf(target);
  if (!part) return;
  const note = stored();
  const draft = draftOf(note.id, part) ?? begin({ ...note, part, base: note[part] });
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

// The engine keeps a field that a late reply would remove. Here the view can hide one too, and the server is brought back
// to the note, since saving needs its updates.
export async function stay(event) {
  const { control, content } = event.detail;
  const next = content.querySelector(".sp-notes");
  if (!next || !root.contains(control)) return;
  const isNarrow = !$(".sp-notes-sidebar").checkVisibility() || !$(".sp-notes-desk").checkVisibility();
  const turnsAway = isNarrow && next.hasAttribute("data-browsing") !== root.hasAttribute("data-browsing");
  const { id, view } = stored() ?? {};
  const leavesNote = partOf(control) && next.querySelector(`[data-note="${id}"]`)?.dataset.view !== view;
  if (!turnsAway && !leavesNote) return;
  event.preventDefault();
  if (returning) return;
  returning = true;
  if (partOf(control)) await Samepage.send(root, "open", { note_id: id, view }, "input");
  else await Samepage.send(root, "browse", { shown: true }, "input");
  returning = false;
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
    const args = { note_id: draft.id, base: fits ? base : null, version: draft.version };
    if (await handOver(draft, "keep_mine", args)) draft.base = text;
  },
  theirs(draft) {
    if (!draft.large) return handOver(draft, "set_aside", { note_id: draft.id });
    if (confirm("What you typed is too large to keep in Recently deleted. Discard it for good?")) drop(draft);
  },
  both: (draft) => handOver(draft, "save_copy", { title: draft.title }),
  discard: drop,
  review: (draft) => Samepage.send(root, "open", { note_id: draft.id }),
};

export async function chosen({ target }) {
  const button = target.closest("[data-choice]");
  if (!button || button.hasAttribute("sp-pending")) return;
  const draft = button.closest("[data-stray]") ? stray() : draftOf(stored()?.id, button.dataset.part ?? "body");
  if (!draft) return;
  button.setAttribute("sp-pending", "");
  await choices[button.dataset.choice](draft);
  button.removeAttribute("sp-pending");
  refresh();
  if (!Samepage.typingOn()) $(FIELDS.body)?.focus();
}
