// What the engine itself shows: toasts, errors, the connection's state and highlights.
import { elementOf } from "./widgets.js";

const MOST_TOASTS = 3;
const TOAST_MS = 4000;
const ERROR_MS = 10_000;
const HIGHLIGHT_MS = 2500;
const ROW = "tr, li, [role=row], [role=listitem], details, p";

const tray = Object.assign(document.createElement("div"), { className: "sp-isolated sp-tray", popover: "manual" });
const banner = Object.assign(document.createElement("p"), { className: "sp-connection", hidden: true });
tray.setAttribute("role", "status");
tray.append(banner);
document.body.append(tray);
tray.showPopover();

// Showing it again puts it above any dialog that has opened since.
function raise() {
  if (!tray.isConnected) document.body.append(tray);
  tray.hidePopover();
  tray.showPopover();
}

export function dismissErrors() {
  for (const note of tray.querySelectorAll(".sp-toast[role=alert]")) note.remove();
}

export function toast(text, { error = false } = {}) {
  [...tray.querySelectorAll(".sp-toast")].find((earlier) => earlier.textContent === text)?.remove();
  const note = Object.assign(document.createElement("p"), { className: "sp-toast", textContent: text });
  if (error) note.setAttribute("role", "alert");
  note.onclick = () => note.remove();
  tray.append(note);
  for (const older of [...tray.querySelectorAll(".sp-toast")].slice(0, -MOST_TOASTS)) older.remove();
  raise();
  setTimeout(() => note.remove(), error ? ERROR_MS : TOAST_MS);
}

export function showStatus(status, text = "") {
  document.documentElement.setAttribute("sp-status", status);
  banner.textContent = text;
  banner.hidden = !text;
  if (text) raise();
}

// The innermost rows in which an element reads just as the name, or else that mention it.
function rowsNamed(widget, name) {
  const reading = [...widget.querySelectorAll("*")].filter((element) => element.textContent.trim() === name);
  const mentioning = [...widget.querySelectorAll(ROW)].filter((row) => isNaN(name) && row.textContent.includes(name));
  const rows = reading.length ? reading.map((element) => element.closest(ROW)) : mentioning;
  return rows.filter((row) => widget.contains(row) && !rows.some((other) => other !== row && row.contains(other)));
}

export function highlight(instances, names = []) {
  const ring = { outline: "2px solid var(--sp-accent, #5b5bd6)", outlineOffset: "-2px", borderRadius: "8px" };
  const faded = { ...ring, outlineColor: "transparent" };
  for (const widget of instances.map(elementOf).filter(Boolean)) {
    // What is read of a listed page stands all around its widget.
    const areas = widget.matches("[sp-kind=listed_page]") ? document.querySelectorAll(":is(table, [role=table], [role=grid]):not([sp-widget] *)") : [widget];
    const rows = new Set(names.filter(Boolean).flatMap((name) => [...areas].flatMap((area) => rowsNamed(area, name))));
    for (const element of rows.size ? rows : [widget.closest("[sp-highlight]") ?? widget]) {
      element.animate([ring, { ...ring, offset: 0.7 }, faded], HIGHLIGHT_MS);
    }
  }
}
