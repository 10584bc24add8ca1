// Navigator's keys, and Capture's.
const palette = document.getElementById("navigator");
const query = document.getElementById("navigator-query");
const entries = () => [...palette.querySelectorAll("[role=option]")];
let chosen = 0;

function choose(index) {
  const options = entries();
  chosen = options.length ? (index + options.length) % options.length : 0;
  options.forEach((option, position) => (option.ariaSelected = position === chosen));
  query.ariaExpanded = options.length > 0;
  query.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  return options[chosen];
}

const search = () => palette.open && Samepage.send(palette, "search", { query: query.value }, "input");

async function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || event.key === "Enter")) return;
  event.preventDefault();
  if (step) return choose(chosen + step)?.scrollIntoView({ block: "nearest" });
  // Enter can outrun the results for what was just typed.
  Samepage.flush();
  await Samepage.settled();
  if (palette.open) entries()[chosen]?.click();
}

function onShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || event.defaultPrevented) return;
  if (event.key === "Enter" && event.target.closest("#capture")) event.target.form?.requestSubmit();
  if (event.key.toLowerCase() !== "k") return;
  event.preventDefault();
  palette.open ? palette.close() : palette.showModal();
}

function start() {
  palette.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    [query.value, chosen] = ["", 0];
    queueMicrotask(search);
  });
  palette.addEventListener("keydown", onKey);
  palette.addEventListener("input", () => choose(0));
  palette.addEventListener("click", ({ target }) => target.closest("[role=option]") && palette.close());
  palette.addEventListener("pointermove", ({ target }) => {
    const option = target.closest("[role=option]");
    if (option) choose(entries().indexOf(option));
  });
  document.addEventListener("sp:updated", ({ target }) => target.contains(palette) && choose(chosen));
  document.addEventListener("sp:mounted", search);
  addEventListener("keydown", onShortcut);
  if (!/Mac|iPhone|iPad/.test(navigator.platform)) return;
  for (const key of document.querySelectorAll(".sp-dock-area kbd")) key.textContent = key.textContent.replace("Ctrl", "⌘");
}

if (palette) start();
