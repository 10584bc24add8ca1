// The theme and the chat panel. Both are kept in cookies, so the server draws the next page right at once.
const root = document.documentElement;
const chat = document.getElementById("chat-panel");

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
const newest = () => [...document.querySelectorAll("#chat-panel [role=log] [id]")].at(-1)?.id;
let seen = newest();
chat?.addEventListener("sp:updated", () => {
  if (newest() && newest() !== seen && !chat.checkVisibility()) root.dataset.unread = "";
  seen = newest();
});

addEventListener("resize", reflect);
reflect();
