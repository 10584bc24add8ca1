// What a page says of itself: its messages, and the filters that are in force.
import { ERRORS } from "./forms.js";
import { isSecret } from "./secrets.js";
import { all, allSeen, clipped, labelFrom, textOf } from "./seeing.js";
import { CONTROLS, choiceText, isShown, labelText, optionText } from "./values.js";

const MESSAGES = ".messagelist li, .messages li, .errornote, .alert, [role=alert], [role=status]";
const LEVELS = { error: /error|danger|critical/, warning: /warning/, success: /success/ };
const SEARCH_BOXES = ".dataTables_filter input, .dt-search input";
const ORDERING = /^(?:o|p|page|ordering|order|sort\w*|per_?page|page_?size|all)$/;

export function readMessages() {
  const notes = allSeen(MESSAGES).filter((note) => !note.querySelector(`${MESSAGES}, ${CONTROLS}, table`) && !note.matches(`${ERRORS}, .dataTables_info, .dt-info`));
  return notes.flatMap((note) => {
    const text = textOf(note, "button, .button, .buttons");
    const level = Object.keys(LEVELS).find((name) => LEVELS[name].test(note.className)) ?? "info";
    return text ? { text, level } : [];
  });
}

// The first choice of each is "All".
function ofAdmin() {
  return all("#changelist-filter details").flatMap((filter) => {
    const chosen = all("li.selected:not(:first-child)", filter).map((choice) => textOf(choice).replace(/ \(\d+\)$/, ""));
    const label = clipped(filter.dataset.filterTitle ?? "");
    return chosen.some(Boolean) ? { label, value: clipped(chosen.join(", ")) } : [];
  });
}

// By the address, because what is chosen in a form is in force only once it has been sent.
function ofAddress() {
  const parameters = new URLSearchParams(location.search);
  const named = Map.groupBy(all(CONTROLS).filter((control) => isShown(control) && !isSecret(control)), ({ name }) => name);
  return [...named].filter(([name]) => parameters.get(name) && !ORDERING.test(name)).map(([name, group]) => {
    const values = parameters.getAll(name);
    const [first] = group;
    const choices = first.options ? [...first.options] : group.filter(({ type }) => ["radio", "checkbox"].includes(type));
    const shown = choices.filter(({ value }) => values.includes(value)).map(first.options ? optionText : choiceText);
    const label = ["q", "search"].includes(name) ? "Search" : (group.length === 1 && labelText(first.labels[0])) || clipped(name.replaceAll("_", " "));
    return { label, value: clipped((choices.length ? shown : values).join(", ")) };
  });
}

// As in "Status: Open", on a chip that removes the filter.
function ofChips() {
  return allSeen("[class*=active-filter] li").flatMap((chip) => {
    const [label, ...value] = textOf(chip).split(":");
    return value.length ? { label: labelFrom(label), value: value.join(":").trim() } : [];
  });
}

export function readFilters() {
  const searches = allSeen(SEARCH_BOXES).map(({ value }) => ({ label: "Search", value: clipped(value) }));
  const filters = [...ofAdmin(), ...ofAddress(), ...ofChips(), ...searches].filter(({ label, value }) => label && value);
  return [...new Map(filters.map((filter) => [filter.label.toLowerCase(), filter])).values()];
}
