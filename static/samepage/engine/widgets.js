// Finding widgets in the page, and setting one aside while a stand-in says that it failed to load.
// Its elements are kept whole, so that what was typed or chosen in them comes back with it.
const STAND_IN = "[sp-kind=broken]";
const shelves = new WeakMap();

export const elementOf = (instance) => document.getElementById(`sp-${instance}`);
export const instanceOf = (element) => element.closest("[sp-widget]").getAttribute("sp-widget");
// The tags that use one id in turn, each for its own record, differ in their stamps.
export const stampOf = (element) => element?.closest("[sp-widget]").getAttribute("sp-stamp");
export const targetOf = (element) => ({ widget: instanceOf(element), stamp: stampOf(element) });
export const specOf = (element) => element.closest("[sp-spec]")?.getAttribute("sp-spec");
export const isStandIn = (widget) => Boolean(widget?.matches(STAND_IN));

// Innermost first.
export function widgetsAround(element) {
  const widget = element?.closest("[sp-widget]");
  return widget ? [widget, ...widgetsAround(widget.parentElement)] : [];
}

const shelved = () => [...document.querySelectorAll(STAND_IN)].flatMap((standIn) => shelves.get(standIn) ?? []);

export const isShelved = (element) => shelved().some((shelf) => shelf.contains(element));

// Whether the widget, or one around it, has failed to load.
export function isBroken(instance) {
  return isStandIn(elementOf(instance)) || shelved().some((shelf) => shelf.querySelector(`[sp-widget="${instance}"]`));
}

// Called before `content` is morphed into `painted`.
export function prepareFor(painted, content) {
  for (const next of content.querySelectorAll("[sp-widget]")) {
    const widget = elementOf(instanceOf(next));
    if (!widget || painted.contains(widget.closest("[sp-held]"))) continue;
    const shown = isStandIn(widget) ? (shelves.get(widget) ?? widget) : widget;
    if (!isStandIn(next) && stampOf(shown) !== stampOf(next)) removeControls(shown);
    if (isStandIn(widget) === isStandIn(next)) continue;
    if (isStandIn(next)) shelve(widget);
    else widget.replaceChildren(...(shelves.get(widget)?.childNodes ?? []));
    widget.setAttribute("sp-kind", next.getAttribute("sp-kind"));
  }
}

// A morph would carry what was typed or chosen for one record over to the next.
function removeControls(widget) {
  for (const control of widget.querySelectorAll("input, textarea, select")) {
    if (control.closest("[sp-widget]") === widget) control.remove();
  }
}

function shelve(widget) {
  // A modal dialog would come back open, but no longer modal.
  for (const dialog of widget.querySelectorAll("dialog:modal")) dialog.close();
  const shelf = widget.cloneNode();
  shelf.append(...widget.childNodes);
  shelves.set(widget, shelf);
}
