// Each widget's HTML as the server last sent it, and getting it into the page.
import { hostHtmx } from "./host.js";
import htmx from "../vendor/htmx-4.0.2.min.js";
import { formOf, hasFocus, lateFor, typingOn } from "./typing.js";
import { hasUnsentText, keepingText } from "./unsent.js";
import { elementOf, instanceOf, isStandIn, prepareFor, specOf, stampOf, widgetsAround } from "./widgets.js";

const OWN_ATTRIBUTES = ["sp-pending", "sp-spec"];
const html = new Map();
// Controls that a late reply would have taken away. The widgets that keep them have `sp-held`, and lag behind the server.
let kept = [];
let morph;
// The tags that `html` was rendered from. The host may have swapped others in since.
let specs = [];

// The rest of the page is the host's, and so is its history and any htmx that it has.
htmx.initialize = () => {};
const indicators = htmx.indicatorStyleSheet;
indicators?.replaceSync(`[sp-widget] { ${[...indicators.cssRules].map(({ cssText }) => cssText).join(" ")} }`);
if (hostHtmx) {
  window.htmx = hostHtmx;
  htmx.process = () => {};
}

htmx.registerExtension("samepage", {
  init: (api) => (morph = api.morph),
  htmx_before_morph_node: (element) => !element.hasAttribute?.("sp-held"),
  htmx_before_morph_attr(element, { attrName, newValue }) {
    if (element.getAttribute("sp-keep")?.split(" ").includes(attrName) || OWN_ATTRIBUTES.includes(attrName)) return false;
    // Once the user has touched a control, it no longer follows these attributes by itself.
    if (attrName === "checked" || attrName === "selected") element[attrName] = newValue !== null;
    return true;
  },
});

const compose = (instance) => (html.get(instance) ?? "").replace(/<!--sp:([\w.:-]+)-->/g, (_, child) => compose(child));

function contentOf(widget) {
  const template = document.createElement("template");
  template.innerHTML = compose(instanceOf(widget));
  return template.content;
}

function patched(text, splices) {
  let pieces = text.split("<");
  for (const [start, count, added] of splices) pieces = pieces.slice(0, start).concat(added, pieces.slice(start + count));
  return pieces.join("<");
}

const latestStamp = (widget) => stampOf(contentOf(widget).firstElementChild);

// A change that nobody here asked for may not turn a half-written form to another record either.
function interrupted() {
  const control = document.activeElement;
  const widget = control?.closest("[sp-widget]");
  return widget && hasUnsentText(formOf(control)) && latestStamp(widget) !== stampOf(widget) ? [control] : [];
}

// A widget has no more reason to lag once the user's command in it has succeeded, or has found it showing something else.
function caughtUpBy(command, reply) {
  const widget = command && command.via !== "input" && elementOf(command.widget);
  return widget && (!reply.error || latestStamp(widget) !== command.stamp) ? widget : undefined;
}

// `command` is the message that the reply answers.
export function update(reply, command, mountedSpecs) {
  specs = mountedSpecs;
  const changed = new Set(Object.keys(reply.html ?? {}));
  if (reply.type === "mounted") html.clear();
  for (const instance of reply.gone ?? []) html.delete(instance);
  for (const instance of changed) html.set(instance, reply.html[instance]);
  for (const [instance, splices] of Object.entries(reply.patch ?? {})) {
    html.set(instance, patched(html.get(instance), splices));
    if (splices.length) changed.add(instance);
  }
  const caughtUp = kept.length ? caughtUpBy(command, reply) : undefined;
  const stillKept = kept.filter((control) => control.closest("[sp-held]") !== caughtUp);
  show([...changed].map(elementOf).filter(Boolean), [...stillKept, ...lateFor(), ...(command ? [] : interrupted())]);
}

function show(changed, controls) {
  const held = [...document.querySelectorAll("[sp-held]")];
  for (const widget of held) widget.removeAttribute("sp-held");
  const widgets = new Set([...changed, ...held].filter((widget) => specs.includes(specOf(widget))));
  kept = [...new Set(controls)].filter((control) => isInUse(control) && holdFor(control, widgets));
  for (const widget of widgets) {
    // Painting a widget paints those inside it too, unless one between them is held.
    const outer = widgetsAround(widget.parentElement).find((around) => widgets.has(around) || around.hasAttribute("sp-held"));
    if (!widget.hasAttribute("sp-held") && (!outer || outer.hasAttribute("sp-held"))) paint(widget);
  }
}

const isInUse = (control) => control.checkVisibility() && (hasFocus(control) || hasUnsentText(formOf(control)));

// Holds the innermost widget whose update would take the control away, and says whether there is one.
function holdFor(control, changing) {
  const around = widgetsAround(control);
  if (!around.some((widget) => changing.has(widget))) return false;
  for (const widget of around.filter((widget) => html.has(instanceOf(widget)))) {
    const content = contentOf(widget);
    if (isStandIn(content.firstElementChild)) return false;
    const late = new CustomEvent("sp:late", { detail: { control, content }, bubbles: true, cancelable: true });
    if (widget.dispatchEvent(late) && isShownIn(content, control)) continue;
    widget.setAttribute("sp-held", "");
    return true;
  }
  return false;
}

const nameOf = (control) => control.id || [control.closest("[id]").id, formOf(control).getAttribute("sp-submit"), control.name].join();

function isShownIn(content, control) {
  const next = [...content.querySelectorAll(control.tagName)].find((other) => nameOf(other) === nameOf(control));
  return next && stampOf(next) === stampOf(control) && !next.closest("[hidden], dialog:not([open], [sp-keep])");
}

function paint(widget) {
  const content = contentOf(widget);
  widget.dispatchEvent(new CustomEvent("sp:updating", { bubbles: true }));
  prepareFor(widget, content);
  const focusing = new Set(widget.querySelectorAll("[autofocus]"));
  keepingText(widget, () => morph(widget, content, false));
  window.htmx.process(widget);
  if (!typingOn()) [...widget.querySelectorAll("[autofocus]")].find((added) => !focusing.has(added))?.focus();
  for (const painted of [widget, ...widget.querySelectorAll("[sp-widget]")]) {
    painted.dispatchEvent(new CustomEvent("sp:updated", { bubbles: true }));
  }
}

// The user may have left a kept control. Not before the click has had its effect, since its target may go.
document.addEventListener("click", () => kept.length && setTimeout(() => show([], kept)));
