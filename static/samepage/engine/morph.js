// Each widget's HTML as the server last sent it, and getting it into the page.
import { hostHtmx } from "./host.js";
import htmx from "../vendor/htmx-4.0.2.min.js";

const html = new Map();
const postponed = new WeakSet();
let morph;

// The rest of the page is the host's, and so is its history and any htmx that it has.
htmx.initialize = () => {};
if (hostHtmx) {
  window.htmx = hostHtmx;
  htmx.process = () => {};
}

htmx.registerExtension("samepage", {
  init: (api) => (morph = api.morph),
  htmx_before_morph_attr(element, { attrName, newValue }) {
    if (element.getAttribute("sp-keep")?.split(" ").includes(attrName) || ["sp-pending", "sp-spec"].includes(attrName)) return false;
    // Once the user has touched a control, it no longer follows these attributes by itself.
    if (attrName === "checked" || attrName === "selected") element[attrName] = newValue !== null;
    return true;
  },
});

export const elementOf = (instance) => document.getElementById(`sp-${instance}`);

const compose = (instance) => (html.get(instance) ?? "").replace(/<!--sp:([\w.:-]+)-->/g, (_, child) => compose(child));

function patched(text, splices) {
  let pieces = text.split("<");
  for (const [start, count, added] of splices) pieces = pieces.slice(0, start).concat(added, pieces.slice(start + count));
  return pieces.join("<");
}

export function update(reply) {
  const changed = new Set(Object.keys(reply.html ?? {}));
  for (const instance of reply.gone ?? []) html.delete(instance);
  for (const instance of changed) html.set(instance, reply.html[instance]);
  for (const [instance, splices] of Object.entries(reply.patch ?? {})) {
    html.set(instance, patched(html.get(instance), splices));
    if (splices.length) changed.add(instance);
  }
  show([...changed]);
}

function show(instances) {
  const shown = instances.map(elementOf).filter(Boolean);
  for (const element of shown.filter((inner) => !shown.some((outer) => outer !== inner && outer.contains(inner)))) {
    if (postponed.has(element)) continue;
    const template = document.createElement("template");
    template.innerHTML = compose(element.getAttribute("sp-widget"));
    if (!postpone(element, template.content)) paint(element, template.content);
  }
}

// A script may hold back an update that would take away what the user is typing in. The newest one is shown afterwards.
function postpone(element, content) {
  const work = [];
  element.dispatchEvent(new CustomEvent("sp:updating", { detail: { content, waitFor: (promise) => work.push(promise) }, bubbles: true }));
  if (!work.length) return false;
  postponed.add(element);
  Promise.allSettled(work).then(() => {
    postponed.delete(element);
    show([element.getAttribute("sp-widget")]);
  });
  return true;
}

function paint(element, content) {
  const focusing = new Set(element.querySelectorAll("[autofocus]"));
  morph(element, content, false);
  window.htmx.process(element);
  [...element.querySelectorAll("[autofocus]")].find((added) => !focusing.has(added))?.focus();
  for (const widget of [element, ...element.querySelectorAll("[sp-widget]")]) {
    widget.dispatchEvent(new CustomEvent("sp:updated", { bubbles: true }));
  }
}
