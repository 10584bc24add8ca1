// What is really on screen: which widgets are out of view, and which one has the focus.
const PANEL = "[sp-widget]:not([sp-frame])";
const LOCALE = { time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone, language: navigator.language };
const scrolledAway = new WeakSet();
let focus = "";
let changed = () => {};

function note(entries) {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) scrolledAway.delete(target);
    else scrolledAway.add(target);
  }
}

const observer = new IntersectionObserver((entries) => {
  note(entries);
  changed();
});

export function watchView(listener) {
  changed = listener;
  const watch = () => {
    for (const panel of document.querySelectorAll(PANEL)) observer.observe(panel);
  };
  document.addEventListener("sp:updated", () => queueMicrotask(watch));
  for (const type of ["focusin", "pointerdown"]) {
    document.addEventListener(type, ({ target }) => {
      // Going to the chat to ask must not take the focus from the panel that the question is about.
      const widget = target.closest?.("[sp-widget]");
      if (widget?.matches(PANEL)) focus = widget.getAttribute("sp-widget");
      changed();
    });
  }
  watch();
}

export function currentView() {
  note(observer.takeRecords());
  const hidden = [...document.querySelectorAll(PANEL)]
    .filter((panel) => scrolledAway.has(panel) || !panel.checkVisibility({ visibilityProperty: true }))
    .map((panel) => panel.getAttribute("sp-widget"));
  return { type: "view", path: location.pathname, title: document.title, hidden, focus, ...LOCALE };
}
