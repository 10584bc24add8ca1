// The standalone site's frame: the theme, the chat panel and signing out.
import { forget, keysOf } from "./engine/store.js";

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

document.addEventListener("submit", (event) => {
  const owner = event.target.elements.draft_owner?.value;
  if (!owner || !keysOf(owner).length) return;
  if (!confirm("This browser has text of yours that is not saved or sent. Discard it?")) event.preventDefault();
});

// Drafts go only once the server says that their owner has left: leaving can be cancelled or refused, and a closing page
// still stores its own.
const departed = document.querySelector("[data-departed-owner]")?.dataset.departedOwner;
if (departed) keysOf(departed).forEach(forget);

addEventListener("resize", reflect);
reflect();
