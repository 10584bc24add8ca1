// A page may submit its form, or go elsewhere, when a field changes. A fill must do neither.
// Such a handler is often debounced, so the guard stays up a while, or until the user does something.
const LINGER_MS = 1500;
const nativeSubmit = HTMLFormElement.prototype.submit;
let lower = () => {};

// Resolves to whether the page tried.
export async function withoutSubmitting(work) {
  lower();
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
