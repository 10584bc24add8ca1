// A page may submit its form, or go elsewhere, when a field changes. A fill must do neither.
// Such a handler is often debounced, so the guard stays up a while, or until the user does something.
import { OURS } from "../pages/seeing.js";

const LINGER_MS = 1500;
const nativeSubmit = HTMLFormElement.prototype.submit;
let lower = () => {};

// Wagtail saves a form some time after any change. That now waits until the user next acts on the page.
let isAutosaveHeld = false;
addEventListener("w-autosave:save", (event) => {
  if (!isAutosaveHeld) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, true);
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, ({ isTrusted, target }) => (isAutosaveHeld &&= !isTrusted || Boolean(target.closest?.(OURS))), true);
}

// Resolves to whether the page tried.
export async function withoutSubmitting(work) {
  lower();
  isAutosaveHeld = true;
  const raised = new AbortController();
  const options = { capture: true, signal: raised.signal };
  let tried = false;

  const stop = (event) => {
    tried = true;
    event?.preventDefault();
    event?.stopImmediatePropagation();
  };
  // htmx may still fetch, as it does to fill a dependent list. Its versions name the verb differently.
  const stopWrites = (event) => /^get$/i.test(event.detail.verb ?? event.detail.ctx?.request.method) || stop(event);

  addEventListener("submit", (event) => event.target.closest("[sp-widget]") || stop(event), options);
  for (const type of ["htmx:configRequest", "htmx:config:request"]) addEventListener(type, stopWrites, options);
  window.navigation?.addEventListener("navigate", (event) => event.userInitiated || event.destination.sameDocument || stop(event), options);
  // This one sends no event.
  HTMLFormElement.prototype.submit = () => stop();
  raised.signal.onabort = () => (HTMLFormElement.prototype.submit = nativeSubmit);
  const end = (lower = () => raised.abort());

  try {
    await work();
    return tried;
  } finally {
    setTimeout(end, LINGER_MS);
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, ({ isTrusted }) => isTrusted && end(), options);
  }
}
