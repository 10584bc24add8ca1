// The chat's panel stays open from page to page, floats or docks, closes on Escape, and shows a dot for what arrives unseen.
import { gettext } from "../engine/language.js";

const OPEN = "samepage.panel.open";
const SEEN = "samepage.panel.seen";
const DOCKED = "samepage.panel.docked";
const roomToDock = matchMedia("(width >= 900px)");
const root = document.documentElement;
// What had the focus when the shortcut took it.
let origin;

const panel = () => document.getElementById("sp-panel");
const launcher = () => document.querySelector(".sp-launcher");
const isOpen = () => panel()?.matches(":popover-open");

function markNews() {
  if (!panel()) return;
  const tips = [...panel().querySelectorAll(".sp-chat-tip")].map(({ id }) => id);
  if (isOpen()) sessionStorage.setItem(SEEN, tips);
  const seen = sessionStorage.getItem(SEEN)?.split(",") ?? [];
  const news = tips.some((id) => !seen.includes(id));
  launcher().toggleAttribute("data-news", news);
  launcher().ariaDescription = news ? gettext("There is a new tip") : null;
}

function sideOf(aside) {
  const { side } = aside.dataset;
  if (["left", "right"].includes(side)) return side;
  return aside.matches(":dir(rtl)") ? "left" : "right";
}

function allowScrolling() {
  if (!panel() || !root.hasAttribute("sp-docked")) return;
  const { style } = panel().parentElement;
  style.removeProperty("--sp-scroll-width");
  const excess = document.body.scrollWidth - document.body.clientWidth;
  if (excess > 0) style.setProperty("--sp-scroll-width", `${root.clientWidth + excess}px`);
}

function arrange() {
  const before = root.getAttribute("sp-docked");
  const wanted = localStorage.getItem(DOCKED) === "true";
  panel()?.querySelector(".sp-floating-dock").setAttribute("aria-pressed", wanted);
  if (wanted && isOpen() && roomToDock.matches) root.setAttribute("sp-docked", sideOf(panel().parentElement));
  else root.removeAttribute("sp-docked");
  // For the host's charts and tables, which measure the page only then.
  if (root.getAttribute("sp-docked") !== before) dispatchEvent(new Event("resize"));
}

function leave() {
  (origin?.isConnected ? origin : launcher()).focus();
  origin = undefined;
}

function close() {
  panel().togglePopover(false);
  arrange();
  leave();
}

// A docked chat covers nothing, so it can stay open.
function switchFocus() {
  const { activeElement } = document;
  if (panel().contains(activeElement)) return origin && root.hasAttribute("sp-docked") ? leave() : close();
  origin = activeElement === document.body ? undefined : activeElement;
  if (!isOpen()) launcher().click();
  panel().querySelector("textarea")?.focus();
}

function restore() {
  if (sessionStorage.getItem(OPEN) === "true") panel()?.togglePopover(true);
  arrange();
  markNews();
}

document.addEventListener("toggle", ({ target }) => {
  if (target !== panel()) return;
  sessionStorage.setItem(OPEN, isOpen());
  markNews();
  // Not when a page load reopens it, which would take the focus from the page.
  if (isOpen() && document.activeElement === launcher()) panel().querySelector("textarea")?.focus();
  arrange();
}, true);

document.addEventListener("click", ({ target }) => {
  if (target.closest?.(".sp-floating-close")) close();
  if (!target.closest?.(".sp-floating-dock")) return;
  localStorage.setItem(DOCKED, localStorage.getItem(DOCKED) !== "true");
  arrange();
});

// On the window, so that the chat and the page have had their turn.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || !panel() || target.closest?.("dialog")) return;
  if (key === "Escape" && target.closest?.(".sp-floating")) close();
  if (key !== "/" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  event.preventDefault();
  switchFocus();
});

new ResizeObserver(allowScrolling).observe(document.body);
roomToDock.addEventListener("change", arrange);
document.addEventListener("sp:updated", markNews);
document.addEventListener("sp:mounted", restore);
restore();
