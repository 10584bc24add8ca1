// A page is complete HTML, so it can be used before the engine's modules have loaded. This script blocks
// parsing ahead of the first widget, and holds what happens meanwhile. Without it a click would be lost,
// and a form would put its fields in the address.
if (!window.samepageHeld) {
  const TARGETS = { click: "[sp-click]", submit: "[sp-submit], [sp-upload]", input: "[sp-input]", change: "[sp-change]" };
  const held = (window.samepageHeld = []);
  const listening = new AbortController();

  const hold = (event) => {
    const element = event.target.closest?.(TARGETS[event.type]);
    if (!element) return;
    event.preventDefault();
    if (event.type === "click") held.push(() => element.click());
    else if (event.type === "submit") held.push(() => element.requestSubmit(event.submitter));
    else held.push(() => element.dispatchEvent(new Event(event.type, { bubbles: true })));
  };

  const release = () => {
    listening.abort();
    for (const replay of held.splice(0)) replay();
  };

  for (const type in TARGETS) document.addEventListener(type, hold, { signal: listening.signal });
  if (window.Samepage?.send) release();
  else document.addEventListener("sp:ready", release, { once: true });
}
