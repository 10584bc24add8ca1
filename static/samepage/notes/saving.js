// Typed text and titles stay drafts until the server has them. Drafts outlast note switches, outages and closed tabs.
import { findAbandoned, forget, keep, newKey, uniqueName } from "../engine/store.js";
import { pack, unpack } from "./packing.js";
import { root } from "./root.js";

const KIND = "note";

// Oldest first. Closed tabs may have left several for one note, and its editor shows the last.
export const drafts = new Set();
export const draftOf = (id, part) => [...drafts].findLast((draft) => draft.id === id && draft.part === part);
const isOnline = () => document.documentElement.getAttribute("sp-status") === "online";

let changed;

// `part` is "body" or "title", and `base` is the stored text that it was typed over. `follows` names the saves that were
// sent since: the server lets a later one overwrite them, though their replies may never have come.
export function begin({ id, part, title, address, version, base, text = base, follows = [] }) {
  const draft = { id, part, title, address, version, base, text, follows, key: newKey(KIND), sending: 0 };
  drafts.add(draft);
  return draft;
}

function store(draft) {
  const { id, part, title, address, version, base, text, follows } = draft;
  draft.kept = keep(draft.key, { id, part, title, address, version, base: pack(base), text: pack(text), follows });
}

export function edit(draft, text) {
  Object.assign(draft, { text, failed: false, large: new Blob([text]).size > root.dataset.maxBytes });
  store(draft);
}

export function drop(draft) {
  drafts.delete(draft);
  forget(draft.key);
}

export const isSaved = (draft) => !draft.sending && draft.text === draft.saved;

export function stateOf(draft) {
  if (draft.trouble) return draft.trouble;
  if (draft.large) return "large";
  if (draft.failed) return draft.part === "title" ? "refused" : "failed";
  if (draft.editing) return "editing";
  if (isOnline()) return "saving";
  return draft.kept ? "offline" : "unkept";
}

function sendBody(draft) {
  const { id, text, version, follows } = draft;
  const name = uniqueName();
  draft.follows = [...follows, name];
  store(draft);
  return Samepage.send(root, "save", { note_id: id, body: pack(text), version, draft: name, follows }, "input");
}

function sendTitle(draft) {
  // A title from a closed tab may be old, and must not undo a later renaming.
  const over = draft.inherited ? [draft.base, ...draft.follows] : [];
  draft.follows = [...draft.follows, draft.text];
  store(draft);
  return Samepage.send(root, "rename", { note_id: draft.id, title: draft.text, over }, "input");
}

export async function save(draft) {
  const { text } = draft;
  draft.since = undefined;
  if (!drafts.has(draft) || stateOf(draft) !== "saving" || draft.sent === text) return;
  draft.sent = text;
  draft.sending++;
  const succeeded = await (draft.part === "title" ? sendTitle(draft) : sendBody(draft));
  draft.sending--;
  if (succeeded) Object.assign(draft, { saved: text, base: text, failed: false });
  else if (draft.sent === text) Object.assign(draft, { sent: undefined, failed: draft.text === text });
  if (drafts.has(draft)) store(draft);
  changed();
}

export function retry(draft) {
  Object.assign(draft, { failed: false, inherited: false, sent: undefined });
  save(draft);
}

// Brings a draft of the active note up to date with what the server has.
export function reconcile(draft, note) {
  if (!draft.sending && draft.text === note[draft.part]) return drop(draft);
  const own = draft.follows.indexOf(note.draft);
  if (draft.part === "body" && (own >= 0 || draft.base === note.body)) {
    Object.assign(draft, { version: note.version, base: note.body, follows: draft.follows.slice(Math.max(0, own)) });
  }
  const before = draft.trouble;
  draft.trouble = undefined;
  if (note.deleted) draft.trouble = "orphaned";
  else if (draft.part === "body" && note.version !== draft.version) draft.trouble = "conflict";
  if (before && !draft.trouble) retry(draft);
}

function inherit(kept, key) {
  const draft = begin({ ...kept, base: unpack(kept.base) });
  draft.inherited = true;
  // What is being typed here stays in the editor.
  for (const typed of [...drafts].filter((other) => !other.inherited)) {
    drafts.delete(typed);
    drafts.add(typed);
  }
  forget(key);
  edit(draft, unpack(kept.text));
  changed();
  save(draft);
}

// Release 0.1.0 kept a workspace's drafts in its tab's session, without the text that they were typed over.
function inheritFromSession() {
  const key = `samepage.drafts.${root.dataset.workspace}`;
  for (const kept of JSON.parse(sessionStorage.getItem(key)) ?? []) inherit({ ...kept, part: "body", base: "" }, key);
  sessionStorage.removeItem(key);
}

export function startSaving(listener) {
  changed = listener;
  inheritFromSession();
  findAbandoned(KIND, inherit);
  document.addEventListener("sp:mounted", () => drafts.forEach(save));
  // A conflict has a notice of its own.
  document.addEventListener("sp:refused", (event) => {
    const { action, args } = event.detail;
    if (action === "save" && draftOf(args.note_id, "body")?.trouble) event.preventDefault();
  });
  addEventListener("beforeunload", (event) => {
    if (![...drafts].every(isSaved)) event.preventDefault();
  });
}
