// Links and buttons, by the names that the user knows them by.
import { refOf } from "./refs.js";
import { isSecretName, masked } from "./secrets.js";
import { allSeen, clipped, textOf } from "./seeing.js";

const PRESSABLE = "a[href], button, input:is([type=submit], [type=button], [type=reset]), [role=button], summary";
const SIGNED = /(?:^|[-_])(?:sig|signature|key|auth|credential|hmac|jwt)$/i;
const NAME_CHARS = 120;
const ADDRESS_CHARS = 2000;

// Nothing for a link that runs a script, stays on the page or carries a secret.
export function addressOf(link) {
  if (!link?.protocol?.startsWith("http") || link.getAttribute("href").startsWith("#") || link.username) return "";
  const address = link.origin === location.origin ? `/${link.pathname.replace(/^\/+/, "")}${link.search}` : link.href;
  const hasSecret = (link.search && [...new URLSearchParams(link.search).keys()].some((name) => isSecretName(name) || SIGNED.test(name))) || masked(address) !== address;
  return hasSecret || address.length > ADDRESS_CHARS ? "" : address;
}

function nameOf(element) {
  const said = element.matches("input") ? element.value : element.ariaLabel || element.title || element.querySelector("img")?.alt;
  return textOf(element, "", NAME_CHARS) || clipped(said ?? "", NAME_CHARS);
}

// `rows` are the bodies of the tables that were read, whose links go with their rows.
export function readControls(rows) {
  const controls = new Map();
  for (const element of allSeen(PRESSABLE)) {
    if (rows.has(element.closest("tr, [role=row]"))) continue;
    const [name, url] = [nameOf(element), addressOf(element)];
    const key = url ? `${name} ${url}` : element;
    if (name && !controls.has(key)) controls.set(key, { ref: refOf(element), name, url });
  }
  return [...controls.values()];
}
