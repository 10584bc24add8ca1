// Runs what the user has approved, undoes a fill, and points at what a reply names.
import { visit } from "../pages/refs.js";

const RESULT_CHARS = 500;
const RETRY_MS = [1000, 4000, 15_000];
const pointed = new Set();
// For each fill of this visit, the function that takes it back.
const undoers = new Map();

async function report(proposal, outcome) {
  const send = () => Samepage.api("POST", `proposals/${proposal}/outcome`, JSON.stringify(outcome), { keepalive: true });
  for (const wait of RETRY_MS) {
    if (await send().catch(() => false)) return;
    await new Promise((go) => setTimeout(go, wait));
  }
}

const textOf = (value) => (["string", "number"].includes(typeof value) ? String(value).slice(0, RESULT_CHARS).replaceAll("\0", "").toWellFormed() : "");

async function runHandler({ id, args }) {
  const handler = Samepage.handlerOf?.(id);
  if (!handler) return { status: "failed", fault: "left" };
  try {
    return { status: "done", result: textOf(await handler(args)) };
  } catch (error) {
    return { status: "failed", fault: "threw", result: textOf(error?.message ?? error) };
  }
}

async function runFill({ proposal, args }) {
  const { fill } = await import("./filling.js");
  const { undo, ...outcome } = await fill(args);
  if (undo) undoers.set(proposal, undo);
  return outcome;
}

async function point({ dataset }) {
  const { pointAt } = await import("./pointing.js");
  if (!pointAt(dataset.refs.split(" ").map(Number))) Samepage.toast(dataset.gone, { error: true });
}

// The conversation outlives the page, and these buttons do not.
function settle() {
  for (const button of document.querySelectorAll(".sp-chat [data-undo]")) button.hidden = !undoers.has(Number(button.dataset.undo));
  for (const button of document.querySelectorAll(".sp-chat [data-refs]")) {
    button.hidden = button.dataset.visit !== visit;
    if (!button.hidden && !pointed.has(button.dataset.message)) point(button);
    pointed.add(button.dataset.message);
  }
}

document.addEventListener("sp:approved", async ({ detail }) => {
  await report(detail.proposal, await (detail.kind === "page_script" ? runHandler(detail) : runFill(detail)));
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest?.(".sp-chat :is([data-undo], [data-refs])");
  if (button?.dataset.refs) return point(button);
  const proposal = Number(button?.dataset.undo);
  const undo = undoers.get(proposal);
  if (!undo) return;
  undoers.delete(proposal);
  const outcome = await undo();
  if (outcome.fault) undoers.set(proposal, undo);
  await report(proposal, { status: "undone", ...outcome });
});

for (const type of ["sp:mounted", "sp:updated"]) document.addEventListener(type, settle);
