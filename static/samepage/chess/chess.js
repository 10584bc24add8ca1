import "../imports.js";
import { Board } from "./board.js";
import { Clock } from "./clock.js";

const games = new WeakMap();

function gameOf(element) {
  const root = element.closest?.(".sp-chess");
  if (root && !games.has(root)) games.set(root, { root, board: new Board(root), clock: new Clock(root) });
  return games.get(root);
}

function on(type, listener) {
  document.addEventListener(type, (event) => {
    const game = gameOf(event.target);
    if (game) listener(event, game);
  });
}

function revealCurrentMove(game) {
  const list = game.root.querySelector(".sp-chess-moves");
  const current = list.querySelector("[aria-current]");
  const shown = `${game.root.dataset.stamp} ${game.root.dataset.ply} ${list.clientWidth} ${list.clientHeight}`;
  if (shown === game.revealed) return;
  game.revealed = shown;
  // scrollIntoView would also scroll the page.
  list.scrollTo(current ? current.offsetLeft - list.clientWidth / 2 : 0, current ? current.offsetTop - list.clientHeight / 2 : 0);
}

function refresh(root) {
  const game = gameOf(root);
  game.board.updated();
  game.clock.updated();
  revealCurrentMove(game);
  const panel = root.querySelector(".sp-chess-panel");
  if (game.panel && !panel && document.activeElement === document.body) root.querySelector("[popovertarget]").focus({ preventScroll: true });
  game.panel = panel;
}

async function copy(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    Samepage.toast("Copied.");
  } catch {
    Samepage.toast("The browser does not allow copying here. The text is selected for you to copy.");
  }
}

on("pointerdown", (event, { board }) => {
  if (event.target.matches("[data-square]") && event.isPrimary && !event.button) board.press(event.target, event);
  if (event.target.matches(".sp-chess-promotion")) board.promote();
});

on("click", ({ target, detail }, { root, board }) => {
  const { square, promote, copy: field } = target.closest("button")?.dataset ?? {};
  // Without a pointer: from the keyboard or a screen reader.
  if (square && !detail) board.choose(target);
  if (promote) board.promote(promote);
  if (field) copy(root.querySelector(`.sp-chess-panel ${field}`));
  target.closest(".sp-menu-item")?.closest("[popover]").hidePopover();
});

function useKey({ target, key }, { root, board }) {
  if (target.matches("[data-square]")) return board.key(target, key);
  if (key === "Escape" && board.promoting) board.promote();
  else if (key === "Escape" && target.closest(".sp-chess-panel")) Samepage.send(root, "show");
  else {
    const step = target.closest(".sp-chess-score")?.querySelector(`[data-key="${CSS.escape(key)}"]`);
    step?.click();
    return Boolean(step);
  }
  return true;
}

// Captured, so that Escape lets go of a piece before it closes a drawer around the board.
document.addEventListener(
  "keydown",
  (event) => {
    const game = gameOf(event.target);
    if (!game || event.altKey || event.ctrlKey || event.metaKey || !useKey(event, game)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);

on("sp:uploaded", (event, { root }) => Samepage.send(root, "show"));

document.addEventListener("sp:updated", ({ target }) => {
  if (target.matches('[sp-kind="chess"]')) target.querySelectorAll(".sp-chess").forEach(refresh);
});
document.querySelectorAll(".sp-chess").forEach(refresh);
