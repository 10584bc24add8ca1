// Navigator's keys, and Capture's. The dock is looked up each time, since it is absent while it fails to load.
const palette = () => document.getElementById("navigator");
const query = () => document.getElementById("navigator-query");
const entries = () => [...palette().querySelectorAll("[role=option]")];
const isApple = /Mac|iPhone|iPad/.test(navigator.platform);
let chosen = 0;

function choose(index) {
  const options = entries();
  chosen = options.length ? (index + options.length) % options.length : 0;
  options.forEach((option, position) => (option.ariaSelected = position === chosen));
  query().ariaExpanded = options.length > 0;
  query().setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  return options[chosen];
}

const search = () => palette()?.open && Samepage.send(palette(), "search", { query: query().value }, "input");

function nameKeys() {
  if (!isApple) return;
  for (const key of document.querySelectorAll(".sp-dock-area kbd")) key.textContent = key.textContent.replace("Ctrl", "⌘");
}

// While capturing, because `beforetoggle` does not bubble.
const on = (type, listener) => document.addEventListener(type, (event) => palette()?.contains(event.target) && listener(event), true);

on("beforetoggle", ({ newState }) => {
  if (newState !== "open") return;
  query().value = "";
  chosen = 0;
  queueMicrotask(search);
});

on("keydown", async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || event.key === "Enter")) return;
  event.preventDefault();
  if (step) return choose(chosen + step)?.scrollIntoView({ block: "nearest" });
  // Enter can outrun the results for what was just typed.
  Samepage.flush();
  await Samepage.settled();
  if (palette()?.open) entries()[chosen]?.click();
});

on("input", () => choose(0));
on("click", ({ target }) => target.closest("[role=option]") && palette().close());
on("pointermove", ({ target }) => {
  const option = target.closest("[role=option]");
  if (option) choose(entries().indexOf(option));
});

addEventListener("keydown", (event) => {
  if (!palette() || !(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || event.defaultPrevented) return;
  if (event.key === "Enter" && event.target.closest("#capture")) event.target.form?.requestSubmit();
  if (event.key.toLowerCase() !== "k") return;
  event.preventDefault();
  if (palette().open) palette().close();
  else palette().showModal();
});

document.addEventListener("sp:mounted", search);
document.addEventListener("sp:updated", ({ target }) => {
  if (!target.contains(palette())) return;
  choose(chosen);
  nameKeys();
});
nameKeys();
