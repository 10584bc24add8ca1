// Applies an approved card to the page: all of its changes, or none.
import { elementAt, visit } from "../pages/refs.js";
import { lookAfresh } from "../pages/seeing.js";
import { isShown, valueOfControls } from "../pages/values.js";
import { Fault, drawnAs, groupOf, holds, put, stateOf } from "./fields.js";
import { withoutSubmitting } from "./guard.js";
import { writeMoment } from "./moments.js";
import { optionsFor } from "./options.js";
import { reveal } from "./pointing.js";

// Time for a script to put back or reword a value that it does not like.
const SETTLE_MS = 150;
const MARK = "data-sp-filled";

function fieldFor({ ref, old }) {
  const control = elementAt(ref);
  lookAfresh();
  if (!control || control.matches(":disabled, [readonly]") || !isShown(control)) throw new Fault("changed");
  const group = groupOf(control);
  if (valueOfControls(group) !== old) throw new Fault("changed");
  return group;
}

async function wantedBy(change) {
  const group = fieldFor(change);
  const [control] = group;
  if (change.way === "flag") return change.new ? [control] : [];
  if (["choose", "search"].includes(change.way)) return optionsFor(group, change);
  if (change.way === "moment") return writeMoment(control, change.new);
  const joint = control.matches("textarea") ? "\n" : " ";
  const text = change.way === "append" ? `${control.value}${joint}${change.parts[0]}` : change.new;
  // The browser enforces this limit only on what is typed.
  if (control.maxLength >= 0 && text.length > control.maxLength) throw new Fault("rejected");
  return text;
}

// Says which field a failure was about.
async function about({ ref }, work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Fault)) console.warn("Samepage could not fill in a field.", error);
    throw Object.assign(error instanceof Fault ? error : new Fault("rejected"), { ref });
  }
}

function mark(group, isFilled) {
  for (const element of drawnAs(group)) element.toggleAttribute(MARK, isFilled);
}

async function apply(steps) {
  for (const step of steps) await about(step, () => put(step.group, step.wanted));
  await new Promise((go) => setTimeout(go, SETTLE_MS));
  const missed = steps.find(({ group, wanted }) => !group[0].isConnected || !holds(group, wanted));
  if (missed) throw Object.assign(new Fault("rejected"), { ref: missed.ref });
}

// Resolves to whether the page tried to submit.
const applyWhole = (steps) => withoutSubmitting(async () => {
  const before = steps.map(({ group }) => stateOf(group));
  try {
    await apply(steps);
  } catch (error) {
    steps.forEach(({ group }, place) => holds(group, before[place]) || put(group, before[place]));
    throw error;
  }
});

const address = () => (location.pathname + location.search).slice(0, 2000);
const faultOf = (error) => ({ fault: error.code ?? "rejected", ref: error.ref });

async function undo(steps, filledAt) {
  const edited = steps.find(({ group, after }) => !group[0].isConnected || !holds(group, after, { exactly: true }));
  if (edited || address() !== filledAt) return { fault: "edited", ref: edited?.ref };
  try {
    await applyWhole(steps.map((step) => ({ ...step, wanted: step.before })));
  } catch ({ ref }) {
    return { fault: "kept", ref };
  }
  for (const { group } of steps) mark(group, false);
  return {};
}

export async function fill(card) {
  const isHere = () => card.visit === visit && card.address === address();
  try {
    if (!isHere()) throw new Fault("left");
    const steps = [];
    for (const change of card.changes) steps.push({ ref: change.ref, wanted: await about(change, () => wantedBy(change)) });
    // A look-up takes a while, and the user may have gone on working.
    if (!isHere()) throw new Fault("left");
    for (const [place, step] of steps.entries()) {
      step.group = await about(step, () => fieldFor(card.changes[place]));
      step.before = stateOf(step.group);
    }
    const stoppedSubmit = await applyWhole(steps);
    for (const step of steps) {
      step.after = stateOf(step.group);
      mark(step.group, true);
    }
    reveal(drawnAs(steps[0].group)[0]);
    const values = steps.map(({ group }) => valueOfControls(group));
    return { status: "done", values, stoppedSubmit, undo: () => undo(steps, card.address) };
  } catch (error) {
    return { status: "failed", ...faultOf(error) };
  }
}

// Once the user edits a field, its value is their own.
for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target, isTrusted }) => isTrusted && target.form !== undefined && mark(groupOf(target), false), true);
}
