// What must not leave the browser, though it is on the screen.
export const MASK = "[redacted]";

const NAMES = new RegExp(
  "\\b(?:pass ?(?:word|wd|phrase|code)|pwd|secret|(?:api|private|access|license|licence) ?key|token|otp|pin|ssn|iban" +
    "|(?:card|cc|account|routing|social security) ?(?:number|num|no)|(?:credit|debit) ?card|cv[cv]|csc" +
    "|(?:security|verification|recovery|backup|one time) ?code|(?:card|cc) ?exp[a-z]*)s?(?:\\b|\\d)",
);
const AUTOCOMPLETE = /password|one-time-code|\bcc-/i;
const CARD = /(?<![\d.])\d(?:[ -]?\d){12,18}(?!\d)/g;
const SHORTEST = 4;
// A "show password" button changes the control's type.
const wereSecret = new WeakSet();
let typed = [];

export const isSecretName = (name) => NAMES.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").replace(/[\W_]+/g, " ").toLowerCase());

export const markSecret = (control) => wereSecret.add(control);

export function isSecret(control) {
  const names = [control.name, control.id, control.placeholder, control.ariaLabel, ...[...(control.labels ?? [])].map((label) => label.textContent)];
  const isTyped = !["checkbox", "radio"].includes(control.type);
  const isBlind = control.type === "password" || (getComputedStyle(control).webkitTextSecurity ?? "none") !== "none";
  if (isBlind || AUTOCOMPLETE.test(control.getAttribute("autocomplete")) || (isTyped && names.some((name) => name && isSecretName(name)))) markSecret(control);
  return wereSecret.has(control);
}

// A script or an error may repeat elsewhere what such a control holds.
export function noteSecrets() {
  const controls = [...document.querySelectorAll("input:not([type=hidden], [type=checkbox], [type=radio]), textarea")];
  const withheld = controls.filter((control) => isSecret(control) || control.closest("[data-sp-private]"));
  typed = withheld.map(({ value }) => value.trim()).filter(({ length }) => length >= SHORTEST);
}

function passesLuhn(number) {
  const digits = [...number.replace(/\D/g, "")].reverse().map(Number);
  const doubled = digits.map((digit, place) => (place % 2 ? ((2 * digit) % 10) + Number(digit > 4) : digit));
  return doubled.reduce((sum, digit) => sum + digit) % 10 === 0;
}

export function masked(text) {
  for (const secret of typed) text = text.replaceAll(secret, MASK);
  return text.replace(CARD, (number) => (/^[2-6]/.test(number) && passesLuhn(number) ? MASK : number));
}
