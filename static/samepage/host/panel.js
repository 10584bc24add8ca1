// The floating chat stays open from page to page, closes on Escape, and shows a dot for what arrives unseen.
import { gettext } from "../engine/language.js";

const OPEN = "samepage.panel.open";
const SEEN = "samepage.panel.seen";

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

function restore() {
  if (sessionStorage.getItem(OPEN) === "true") panel()?.togglePopover(true);
  markNews();
}

document.addEventListener("toggle", ({ target }) => {
  if (target !== panel()) return;
  sessionStorage.setItem(OPEN, isOpen());
  markNews();
  // Not when a page load reopens it, which would take the focus from the page.
  if (isOpen() && document.activeElement === launcher()) panel().querySelector("textarea")?.focus();
}, true);

// On the window, so that the chat has had its turn.
addEventListener("keydown", ({ key, target, defaultPrevented }) => {
  if (key !== "Escape" || defaultPrevented || !target.closest?.(".sp-floating") || target.closest("dialog")) return;
  panel().togglePopover(false);
  launcher().focus();
});

document.addEventListener("sp:updated", markNews);
document.addEventListener("sp:mounted", restore);
restore();
