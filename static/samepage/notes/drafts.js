// Typed text stays here as a draft until the server has it. Drafts outlast note switches, outages and reloads.
const [PAUSE_MS, LONGEST_UNSAVED_MS] = [400, 3000];
const LABELS = { saved: "Saved", saving: "Saving…", offline: "Offline, kept here", deleted: "Deleted" };
const drafts = new Map();
let root;

const $ = (selector) => root.querySelector(selector);
const storageKey = () => `samepage.drafts.${root.dataset.workspace}`;
const isOnline = () => document.documentElement.getAttribute("sp-status") === "online";
// The server lets a draft overwrite its own last save, so no two pages may share a name, even copies of a tab.
const newName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const isLarge = ({ text }) => new Blob([text]).size > root.dataset.maxBytes;

// The active note as the server has it.
function stored() {
  const data = $("[data-note]")?.dataset;
  return data && { ...data, id: Number(data.note), version: Number(data.version), deleted: "deleted" in data };
}

function begin({ id, title, version, text }) {
  return drafts.set(id, { id, title, version, text, name: newName(), sending: 0 }).get(id);
}

function keep() {
  try {
    if (drafts.size) sessionStorage.setItem(storageKey(), JSON.stringify([...drafts.values()], ["id", "title", "version", "text"]));
    else sessionStorage.removeItem(storageKey());
  } catch {
    // Storage is full. The draft is still in memory, and leaving the page asks first.
  }
}

function stateOf(draft) {
  if (draft.trouble) return draft.trouble;
  if (draft.large) return "large";
  if (draft.failed) return "failed";
  return isOnline() ? "saving" : "offline";
}

async function save(draft) {
  const { id, text, version, name } = draft;
  draft.since = undefined;
  if (drafts.get(id) !== draft || stateOf(draft) !== "saving" || draft.sent === text) return;
  draft.sent = text;
  draft.sending++;
  const succeeded = await Samepage.send(root, "save", { note_id: id, body: text, version, draft: name }, "input");
  draft.sending--;
  if (!succeeded) [draft.failed, draft.sent] = [true, undefined];
  else if (!draft.sending && draft.text === text && drafts.get(id) === draft) drafts.delete(id);
  refresh();
}

function retry(draft) {
  draft.failed = false;
  save(draft);
}

function reconcile(draft, note) {
  if (note.draft === draft.name) draft.version = note.version;
  if (!draft.sending && draft.text === note.body) return drafts.delete(draft.id);
  const before = draft.trouble;
  draft.trouble = note.deleted ? "orphaned" : note.version !== draft.version ? "conflict" : undefined;
  if (before && !draft.trouble) retry(draft);
}

// Only the part that differs is replaced, so the caret and the scroll position stay with their text.
function setText(editor, text) {
  const old = editor.value;
  if (old === text) return;
  if (!old) {
    editor.value = text;
    return editor.setSelectionRange(0, 0);
  }
  let [start, tail] = [0, 0];
  while (start < old.length && old[start] === text[start]) start++;
  while (tail < Math.min(old.length, text.length) - start && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  editor.setRangeText(text.slice(start, text.length - tail), start, old.length - tail, "preserve");
}

function showNote(note) {
  const draft = drafts.get(note.id);
  const state = draft ? stateOf(draft) : note.deleted ? "deleted" : "saved";
  const editor = $(".sp-note-editor");
  setText(editor, draft?.text ?? note.body);
  editor.readOnly = false;
  $(".sp-note-status").dataset.state = state;
  $("[data-status]").textContent = LABELS[state] ?? "Not saved";
  for (const notice of root.querySelectorAll("[data-when]")) notice.hidden = notice.dataset.when !== state;
  $("[data-theirs]").textContent = state === "conflict" ? note.body : "";
}

const stray = () => [...drafts.values()].find((draft) => draft.id !== stored()?.id && !LABELS[stateOf(draft)]);

export function refresh() {
  const note = stored();
  if (drafts.has(note?.id)) reconcile(drafts.get(note.id), note);
  if (note) showNote(note);
  $("[data-stray]").hidden = !stray();
  $("[data-stray-title]").textContent = stray()?.title ?? "";
  keep();
}

function typed({ target }) {
  if (!target.matches(".sp-note-editor")) return;
  const note = stored();
  const draft = drafts.get(note.id) ?? begin(note);
  Object.assign(draft, { text: target.value, failed: false, since: draft.since ?? Date.now() });
  draft.large = isLarge(draft);
  Samepage.debounce(draft, () => save(draft), Date.now() - draft.since > LONGEST_UNSAVED_MS ? 0 : PAUSE_MS);
  refresh();
}

const choices = {
  retry,
  mine(draft) {
    Object.assign(draft, { version: stored().version, trouble: undefined, sent: undefined });
    retry(draft);
  },
  theirs: (draft) => drafts.delete(draft.id),
  review: (draft) => Samepage.send(root, "open", { note_id: draft.id }),
  async both(draft) {
    const { title, text } = draft;
    if ((await Samepage.send(root, "save_copy", { title, body: text })) && draft.text === text) drafts.delete(draft.id);
  },
};

async function chosen({ target }) {
  const button = target.closest("[data-choice]");
  const draft = button?.closest("[data-stray]") ? stray() : drafts.get(stored()?.id);
  if (!button || !draft || button.hasAttribute("sp-pending")) return;
  button.setAttribute("sp-pending", "");
  await choices[button.dataset.choice](draft);
  button.removeAttribute("sp-pending");
  refresh();
  $(".sp-note-editor")?.focus();
}

export function keepDrafts(element) {
  root = element;
  for (const kept of JSON.parse(sessionStorage.getItem(storageKey())) ?? []) begin(kept).large = isLarge(kept);
  root.addEventListener("input", typed);
  root.addEventListener("click", chosen);
  document.addEventListener("sp:mounted", () => drafts.forEach(save));
  new MutationObserver(refresh).observe(document.documentElement, { attributeFilter: ["sp-status"] });
  addEventListener("beforeunload", (event) => {
    if ([...drafts.values()].some((draft) => stateOf(draft) !== "saving")) event.preventDefault();
  });
  refresh();
}
