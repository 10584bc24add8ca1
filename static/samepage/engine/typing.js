// A reply is late for a control if the user has typed in it since the command was queued. Such a reply was not meant for
// what the user is doing now, so it may not move the focus, close the control's dialog or take the control away.
const NOT_TYPED = ["checkbox", "radio", "file", "range", "color", "hidden", "button", "submit", "reset", "image"];
const typedAt = new Map();
let late = [];
let answered = { queuedAt: 0 };

// A clock that ticks with each edit.
export let edits = 0;

export const isTyped = (control) => control.matches?.("textarea, input") && !NOT_TYPED.includes(control.type);
export const formOf = (control) => control.closest("form") ?? control;
export const hasFocus = (control) => formOf(control).contains(document.activeElement);

// What a control's own `sp-input` brings about is an answer to the typing, so it is not late.
export function startReply(command) {
  const { queuedAt, source } = (answered = command);
  for (const control of typedAt.keys()) if (!control.isConnected) typedAt.delete(control);
  late = [...typedAt.keys()].filter((control) => typedAt.get(control) > queuedAt && control !== source);
}

// The message that the reply may answer, and the control whose text that carries.
export const underWay = () => answered;
export const isTypedSince = (control) => typedAt.get(control) > answered.queuedAt;
export const lateFor = () => late;
export const typingOn = () => late.find(hasFocus);

document.addEventListener("input", ({ target, isTrusted }) => isTrusted && isTyped(target) && typedAt.set(target, ++edits), true);
