// The drawer's links and keys, dialogs, and where the focus goes after a change.
import "./arrange.js";

const dashboard = () => document.querySelector(".sp-dashboard");
const ownerOf = (element) => element.closest("[sp-widget]");

document.addEventListener("sp:done", ({ target, detail }) => {
  const typing = Samepage.typingOn();
  for (const open of target.querySelectorAll("dialog[open], :popover-open")) {
    if (ownerOf(open) !== target || open.contains(typing ?? null)) continue;
    if (open.matches("dialog")) open.close();
    else open.hidePopover();
  }
  if (!typing) document.getElementById(detail.focus)?.focus();
});

// In the capture phase, ahead of the engine: a widget opens in this page's drawer without a page load.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href*='?drawer=']");
  if (!link || !dashboard() || link.origin !== location.origin || event.metaKey || event.ctrlKey || event.shiftKey) return;
  if (link.hasAttribute("sp-click")) return;
  event.preventDefault();
  Samepage.send(dashboard(), "open_drawer", { instance: new URLSearchParams(link.search).get("drawer") });
}, true);

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open-dialog]");
  if (opener) document.getElementById(opener.dataset.openDialog).showModal();
});

// On the window, so that a widget that uses Escape itself has had its turn.
addEventListener("keydown", ({ key, target, defaultPrevented, isComposing }) => {
  if (key !== "Escape" || defaultPrevented || isComposing || document.querySelector("dialog[open], .sp-menu:popover-open")) return;
  if (target.closest(".sp-shortlist form")) Samepage.send(target, "cancel");
  else if (document.getElementById("drawer") && (target === document.body || target.closest(".sp-dashboard"))) {
    Samepage.send(dashboard(), "close_drawer");
  }
});

document.addEventListener("sp:updated", ({ target }) => {
  const name = target.querySelector(":scope > .sp-dashboard")?.dataset.name;
  if (name) document.title = document.title.replace(/.*(?= · )/, () => name);
});

document.querySelector(".sp-stops > [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
