// Tells the widget of each {% samepage_share %} what its form holds. Only chosen fields' values leave the page.
const LONGEST = 2000;
const edited = new WeakSet();
// A "show password" button changes the control's type.
const secret = new WeakSet();

const markers = () => [...document.querySelectorAll(".sp-shared[data-names]")];
const wordsOf = (element) => [...(element?.childNodes ?? [])]
  .filter((node) => !node.matches?.("select, textarea") && !node.querySelector?.("select, textarea"))
  .map((node) => node.textContent).join("").replace(/\s+/g, " ").replace(/[\s:*]+$/, "").trim();

// The form around the tag, or else the one with most of its fields. Controls outside any form count as one.
function controlsOf(marker) {
  const names = marker.dataset.names.split(" ");
  const all = [...document.querySelectorAll(":is(input, select, textarea)[name]:not([sp-widget] *)")];
  const groups = Map.groupBy(all, (control) => control.form);
  const overlap = (controls) => controls.filter(({ name }) => names.includes(name)).length;
  return groups.get(marker.closest("form") ?? undefined)
    ?? [...groups.values()].filter(overlap).sort((a, b) => overlap(b) - overlap(a))[0] ?? [];
}

function valueOf(group) {
  const [first] = group;
  if (first.type === "checkbox" && group.length === 1) return first.checked;
  const shown = (control) => {
    if (control.options) return [...control.selectedOptions].filter(({ value }) => value).map(({ label }) => label);
    if (control.files) return [...control.files].map(({ name }) => name);
    if (!["checkbox", "radio"].includes(control.type)) return control.value;
    return control.checked ? wordsOf(control.labels[0]) || control.value : [];
  };
  return group.flatMap(shown).join(", ").slice(0, LONGEST).toWellFormed().replaceAll("\0", "");
}

function faultOf(control) {
  for (const flag in control.willValidate ? control.validity : {}) if (flag !== "valid" && control.validity[flag]) return flag;
}

function describe(name, group, chosen) {
  const [first] = group;
  const isChoice = first.type === "radio" || group.length > 1;
  const label = wordsOf(isChoice ? first.closest("fieldset")?.querySelector("legend") : first.labels[0]);
  return {
    name,
    label: (label || first.ariaLabel || name).slice(0, 200).toWellFormed(),
    value: chosen && !group.some((control) => secret.has(control)) ? valueOf(group) : undefined,
    fault: group.map(faultOf).find(Boolean),
    flagged: group.some((control) => control.matches(":user-invalid")),
    edited: group.some((control) => edited.has(control)),
  };
}

function noteSecrets() {
  for (const control of document.querySelectorAll("input:is([type=password], [autocomplete*=password], [autocomplete=one-time-code])")) secret.add(control);
}

function report(marker) {
  if (!marker.isConnected) return;
  const chosen = marker.dataset.chosen.split(" ");
  const groups = Map.groupBy(controlsOf(marker).filter(({ type }) => type !== "hidden"), ({ name }) => name);
  const fields = [...groups].map(([name, group]) => describe(name, group, chosen.includes(name)));
  Samepage.send(marker, "report", { fields }, "input");
}

function changed({ type, target }) {
  if (!markers().length) return;
  noteSecrets();
  if (type === "input") edited.add(target);
  for (const marker of markers()) {
    if (target === document || controlsOf(marker).some((control) => target.contains(control))) {
      Samepage.debounce(marker, () => report(marker));
    }
  }
}

noteSecrets();
// While capturing, because `invalid` does not bubble.
for (const type of ["input", "change", "focusout", "invalid", "reset", "sp:mounted"]) document.addEventListener(type, changed, true);
