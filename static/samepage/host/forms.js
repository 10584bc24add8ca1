// Tells the widget of each {% samepage_share %} what its form holds. Only chosen fields' values leave the page.
const LONGEST = 2000;
const edited = new WeakSet();
// A "show password" button changes the control's type.
const secret = new WeakSet();
const SECRETS = "input:is([type=password], [autocomplete*=password i], [autocomplete*=one-time-code i], [autocomplete*=cc-number i], [autocomplete*=cc-csc i])";
// A label may repeat its control's value. So an unchosen control has the label that it had while empty, or none.
const firstLabels = new WeakMap();
const ambiguous = new WeakSet();

const markers = () => [...document.querySelectorAll(".sp-shared[data-names]")];
const wordsOf = (element) => [...(element?.childNodes ?? [])]
  .filter((node) => !node.matches?.("select, textarea, output") && !node.querySelector?.("select, textarea, output"))
  .map((node) => node.textContent).join("").replace(/\s+/g, " ").replace(/[\s:*]+$/, "").trim();

// The form around the tag, or else the only one with most of its fields. Controls outside any form count as one.
function controlsOf(marker) {
  const names = marker.dataset.names.split(" ");
  const all = [...document.querySelectorAll(":is(input, select, textarea)[name]:not([sp-widget] *)")];
  const groups = Map.groupBy(all, (control) => control.form);
  if (marker.closest("form")) return groups.get(marker.closest("form")) ?? [];
  const overlap = (controls) => names.filter((name) => controls.some((control) => control.name === name)).length;
  const [best = [], next = []] = [...groups.values()].filter(overlap).sort((a, b) => overlap(b) - overlap(a));
  if (overlap(best) > overlap(next)) return best;
  if (next.length && !ambiguous.has(marker)) {
    ambiguous.add(marker);
    console.warn(`Samepage: several forms have the fields "${names.join(" ")}", so none is shared. Put samepage_share inside its form.`);
  }
  return [];
}

const fieldsOf = (marker) => Map.groupBy(controlsOf(marker).filter(({ type }) => type !== "hidden"), ({ name }) => name);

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

function labelOf(group) {
  const [first] = group;
  const isChoice = first.type === "radio" || group.length > 1;
  return wordsOf(isChoice ? first.closest("fieldset")?.querySelector("legend") : first.labels[0]) || first.ariaLabel;
}

function describe(name, group, chosen) {
  const shared = chosen && !group.some((control) => secret.has(control));
  return {
    name,
    label: ((shared ? labelOf(group) : firstLabels.get(group[0])) || name).slice(0, 200).toWellFormed(),
    value: shared ? valueOf(group) : undefined,
    fault: group.map(faultOf).find(Boolean),
    flagged: group.some((control) => control.matches(":user-invalid")),
    edited: group.some((control) => edited.has(control)),
  };
}

function noteControls() {
  for (const control of document.querySelectorAll(SECRETS)) secret.add(control);
  for (const group of markers().flatMap((marker) => [...fieldsOf(marker).values()])) {
    if (!firstLabels.has(group[0])) firstLabels.set(group[0], valueOf(group) ? "" : labelOf(group));
  }
}

function report(marker) {
  if (!marker.isConnected) return;
  const chosen = marker.dataset.chosen.split(" ");
  noteControls();
  const fields = [...fieldsOf(marker)].map(([name, group]) => describe(name, group, chosen.includes(name)));
  Samepage.send(marker, "report", { fields }, "input");
}

function changed({ type, target }) {
  if (!markers().length) return;
  noteControls();
  if (type === "input") edited.add(target);
  for (const marker of markers()) {
    if (target === document || controlsOf(marker).some((control) => target.contains(control))) {
      Samepage.debounce(marker, () => report(marker));
    }
  }
}

noteControls();
document.addEventListener("focusin", noteControls, true);
// While capturing, because `invalid` does not bubble.
for (const type of ["input", "change", "focusout", "invalid", "reset", "sp:mounted"]) document.addEventListener(type, changed, true);
