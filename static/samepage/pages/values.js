// The value that a control or a cell shows: a flag, or text.
import { all, allSeen, clipped, isClosed, isSeen, labelFrom, textOf, textOfNodes } from "./seeing.js";
import { MASK, isSecret } from "./secrets.js";

export const CONTROLS = "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea";
export const VALUE_CHARS = 2000;
// What a cell or a value offers to do is no part of it.
const ACTIONS = "button:not(:has(time)), [role=button], .btn, .button, .dropdown-menu, .errorlist";
const ICONS = "img, svg, i, span[class*=icon], [role=img]";
const YES = /^(?:true|yes)$|\b(?:check|tick|icon-yes|checkmark)\b/;
const NO = /^(?:false|no)$|\b(?:times|xmark|cross|icon-no|bi-x|icon-x)\b/;

// select2 and styled checkboxes hide the control itself, and draw it anew beside it.
export function isShown(control) {
  if (isSeen(control)) return true;
  if (isClosed(control) || !isSeen(control.parentElement)) return false;
  const drawn = control.nextElementSibling;
  if (control.options) return Boolean(drawn?.matches(".select2, .chosen-container, .ts-wrapper") && isSeen(drawn));
  return ["checkbox", "radio"].includes(control.type) && [...control.labels].some(isSeen);
}

export const labelText = (label) => labelFrom(textOf(label, ".helptext, .errorlist, output").replace(/\((?:optional|required)\)/i, ""));
export const optionText = (option) => clipped(option.label);
export const choiceText = (control) => labelText(control.labels[0]) || clipped(control.ariaLabel ?? "");

// `group` is one control, or the radio buttons or checkboxes of one name.
export function valueOfControls(group) {
  const [first] = group;
  if (first.type === "checkbox" && group.length === 1) return first.checked;
  const parts = group.flatMap((control) => {
    // The right-hand box of the admin's two-box selector holds the chosen options, unselected.
    if (control.matches(".selector-chosen select")) return [...control.options].map(optionText);
    if (control.options) return [...control.selectedOptions].filter((option) => option.value && !isClosed(option)).map(optionText);
    if (control.files) return [...control.files].map(({ name }) => name);
    if (["checkbox", "radio"].includes(control.type)) return control.checked ? choiceText(control) : [];
    return control.value ?? textOf(control, "", VALUE_CHARS);
  });
  return clipped(parts.join(", "), VALUE_CHARS);
}

function valueOfIcon(icon) {
  const said = icon.getAttribute("alt") ?? icon.ariaLabel ?? icon.getAttribute("title") ?? "";
  const signs = [said, icon.getAttribute("class"), icon.querySelector("use")?.getAttribute("href")].map((sign) => (sign ?? "").toLowerCase());
  // A cross that can be clicked removes the row.
  const flag = icon.closest("a, button") ? undefined : signs.find((sign) => YES.test(sign) || NO.test(sign));
  if (flag) return !NO.test(flag);
  return /^(?:none|unknown)$/i.test(said) || icon.closest(ACTIONS) ? "" : clipped(said);
}

export function valueOf(element, most) {
  if (!element.firstElementChild) return textOf(element, "", most);
  const controls = all(CONTROLS, element).filter(isShown);
  if (controls.some(isSecret)) return MASK;
  const text = textOf(element, ACTIONS, most);
  if (controls.length && !(text && controls[0].type === "checkbox")) return valueOfControls(controls);
  if (text) return text;
  const icons = allSeen(ICONS, element).map(valueOfIcon).filter((value) => value !== "");
  return icons.length === 1 ? icons[0] : clipped(icons.join(", "));
}

export function valueOfNodes(nodes) {
  const elements = nodes.filter((node) => node.nodeType === Node.ELEMENT_NODE);
  return textOfNodes(nodes, ACTIONS, VALUE_CHARS) || (elements.length ? valueOf(elements[0]) : "");
}
