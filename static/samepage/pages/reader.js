// Keeps the server's reading of a listed page current, and brings it up to date before each question.
import { readPage } from "./page.js";
import { markSecret } from "./secrets.js";
import { OURS } from "./seeing.js";

const WIDGET = "listed-page";
const WAIT_MS = 300;
const { spPages, maxBytes, timeZone } = document.querySelector("script[data-sp-pages]").dataset;
const prefixes = JSON.parse(spPages);
let sent, isDue, isInChat;

const isOurs = (node) => Boolean((node.closest ? node : node.parentElement)?.closest(OURS));
// A script may change the address, and the page with it, without loading another document.
const isListed = () => prefixes.some((prefix) => location.pathname.startsWith(encodeURI(prefix)));

function send() {
  isDue = false;
  if (!document.getElementById(`sp-${WIDGET}`)) return;
  // The server adds defaults to what it stores.
  const page = isListed() ? { ...readPage(maxBytes * 0.75, isInChat), time_zone: timeZone } : {};
  const text = JSON.stringify(page);
  if (text === sent) return;
  sent = text;
  Samepage.send(WIDGET, "read", { page }, "input").then((succeeded) => succeeded || (sent = undefined));
}

// Not put off by further changes, or a page that never rests would never be read. Any command sends it first.
function readSoon() {
  if (isDue) return;
  isDue = true;
  Samepage.debounce(WIDGET, send, WAIT_MS);
}

function changed() {
  if (document.documentElement.getAttribute("sp-status") === "online") readSoon();
}

function start() {
  new MutationObserver((records) => {
    for (const { target, attributeName, oldValue } of records) if (attributeName === "type" && oldValue === "password") markSecret(target);
    if (records.some(({ target }) => target !== document.documentElement && !isOurs(target))) changed();
  }).observe(document.documentElement, { childList: true, subtree: true, characterData: true, attributes: true, attributeOldValue: true });

  for (const type of ["input", "change", "invalid", "reset", "toggle"]) document.addEventListener(type, ({ target }) => isOurs(target) || changed(), true);
  document.addEventListener("selectionchange", () => isInChat || changed());
  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      if (isOurs(target) && !isInChat && isDue) Samepage.flush();
      isInChat = isOurs(target);
    }, true);
  }
  // No event tells of a value that a script has set, or of a style sheet that has hidden something.
  for (const type of ["submit", "click"]) document.addEventListener(type, ({ target }) => isOurs(target) && readSoon(), true);
  document.addEventListener("sp:asking", readSoon);
  document.addEventListener("sp:mounted", () => {
    sent = undefined;
    send();
  });
  if (document.documentElement.getAttribute("sp-status") === "online") send();
}

if (window.Samepage?.send) start();
else document.addEventListener("sp:ready", start, { once: true });
