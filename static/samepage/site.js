// The standalone site's frame: the theme, the chat panel and signing out.
import { keepOnlyFor, keysOf } from "./engine/store.js";

const root = document.documentElement;
const chat = document.getElementById("chat-panel");

// In a cookie, so that the server draws the next page right at once.
function choose(name, value, lifetime = "") {
  root.dataset[name] = value;
  document.cookie = `sp_${name}=${value}; path=/; samesite=lax; ${lifetime}`;
  reflect();
}

function reflect() {
  for (const button of document.querySelectorAll(".sp-segmented > [data-set-theme]")) {
    button.ariaPressed = button.dataset.setTheme === root.dataset.theme;
  }
  for (const button of document.querySelectorAll("[aria-controls=chat-panel]")) button.ariaExpanded = chat.checkVisibility();
}

document.addEventListener("click", ({ target }) => {
  const theme = target.closest("[data-set-theme]");
  if (theme) choose("theme", theme.dataset.setTheme, "max-age=31536000");
  if (!chat || !target.closest("[data-toggle-chat]")) return;
  // The sheet is closed by default, so closing it says nothing about the panel of a wider window.
  const closed = document.querySelector(".sp-sheet-handle").checkVisibility() ? "" : "closed";
  choose("chat", chat.checkVisibility() ? closed : "open");
  delete root.dataset.unread;
  chat.querySelector("textarea")?.focus();
});

// A message that arrives while the panel is closed puts a dot on the buttons that open it.
const newest = () => [...document.querySelectorAll("#chat-panel [role=log] [id]:not([sp-sending])")].at(-1)?.id;
let seen = newest();
chat?.addEventListener("sp:updated", () => {
  if (newest() && newest() !== seen && !chat.checkVisibility()) root.dataset.unread = "";
  seen = newest();
});

// Empty for a visitor, and missing from a page that cannot tell who is signed in.
const draftOwner = document.querySelector("[data-draft-owner]")?.dataset.draftOwner;
// Going back may show a copy from before someone signed in.
const isCurrent = performance.getEntriesByType("navigation")[0]?.type !== "back_forward";
if (draftOwner !== undefined && isCurrent) keepOnlyFor(draftOwner);

// Drafts go only once the user is out, because an erasure can be refused.
document.addEventListener("submit", (event) => {
  if (!event.target.hasAttribute("data-discards-drafts") || !keysOf(draftOwner).length) return;
  if (!confirm("This browser has text of yours that is not saved or sent. Discard it?")) event.preventDefault();
});

addEventListener("resize", reflect);
reflect();
