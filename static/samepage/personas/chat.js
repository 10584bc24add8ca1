// What the chat and the inspector do in the browser: keys, mentions, dialogs and highlights.
const FOLLOW_MS = 400;
const awaited = new Set();
let following;

const all = (selector) => [...document.querySelectorAll(selector)];
const isComposer = (element) => element.matches?.(".sp-chat-composer textarea");
const mentionsOf = (element) => element.closest(".sp-chat").querySelector(".sp-chat-mentions");
const typedMention = (box) => /(?<=^|\s)@([\w-]*)$/.exec(box.value.slice(0, box.selectionStart));

function offerMentions(box) {
  const typed = typedMention(box)?.[1].toLowerCase();
  const list = mentionsOf(box);
  for (const option of list.children) option.hidden = typed === undefined || !option.dataset.handle.startsWith(typed);
  list.hidden = !list.querySelector(":scope > :not([hidden])");
}

function mention(option) {
  const box = option.closest(".sp-chat").querySelector(".sp-chat-composer textarea");
  box.setRangeText(`@${option.dataset.handle} `, typedMention(box)?.index ?? box.selectionStart, box.selectionStart, "end");
  box.focus();
  offerMentions(box);
}

// Suggestions and the inspector depend on the other widgets, which the server does not tell them about.
function followScreen() {
  clearTimeout(following);
  following = setTimeout(() => {
    if (document.documentElement.getAttribute("sp-status") !== "online") return;
    for (const follower of all("[sp-follows-screen]")) {
      if (follower.checkVisibility()) Samepage.send(follower, "follow_screen");
    }
  }, FOLLOW_MS);
}

function dismiss(dialog) {
  dialog.setAttribute("sp-pending", "");
  Samepage.send(dialog, "show");
}

function settle() {
  for (const dialog of all(".sp-chat-dialog:not([open], [sp-pending])")) {
    if (Samepage.typingOn()) dismiss(dialog);
    else dialog.showModal();
  }
  for (const reply of all(".sp-chat-reply")) {
    if (reply.ariaBusy === "true") awaited.add(reply.id);
    else if (awaited.delete(reply.id)) Samepage.highlight(reply.dataset.widgets.split(" "), reply.dataset.rows.split("\n"));
  }
}

document.addEventListener("keydown", (event) => {
  const box = event.target;
  if (!isComposer(box) || event.isComposing || event.shiftKey) return;
  const option = mentionsOf(box).hidden ? null : mentionsOf(box).querySelector(":scope > :not([hidden])");
  if (option && ["Enter", "Tab"].includes(event.key)) mention(option);
  else if (option && event.key === "Escape") mentionsOf(box).hidden = true;
  else if (event.key !== "Enter") return;
  else if (box.value.trim()) box.form.requestSubmit();
  event.preventDefault();
});

document.addEventListener("input", ({ target }) => isComposer(target) && offerMentions(target));

document.addEventListener("click", ({ target }) => {
  const option = target.closest?.(".sp-chat-mentions > *");
  if (option) mention(option);
  // The button is about to go, and the focus would go with it.
  const chat = target.closest?.(".sp-chat-chips button, .sp-chat-tip button, .sp-chat-proposal button, .sp-chat-forgetting button")?.closest(".sp-chat");
  chat?.querySelector(matchMedia("(pointer: fine)").matches ? "textarea" : ".sp-chat-scroll").focus();
  if (target.closest?.("[data-toggle-chat]")) followScreen();
});

document.addEventListener("submit", ({ target }) => {
  if (target.matches(".sp-chat-composer")) target.closest(".sp-chat").querySelector(".sp-chat-scroll").scrollTop = 0;
});

// This event does not bubble.
document.addEventListener("close", ({ target }) => {
  if (target.matches(".sp-chat-dialog") && target.isConnected) dismiss(target);
}, true);

document.addEventListener("sp:mounted", () => {
  settle();
  followScreen();
});

document.addEventListener("sp:updated", ({ target }) => {
  const kind = target.getAttribute("sp-kind");
  if (kind === "chat") settle();
  else if (kind !== "inspector") followScreen();
});

// Release 0.1.0 kept an unsent message in its tab's session.
for (const box of all(".sp-chat-composer textarea")) {
  const key = `samepage.draft.${box.id}`;
  box.value ||= sessionStorage.getItem(key) ?? "";
  if (sessionStorage.getItem(key)) box.dispatchEvent(new Event("input", { bubbles: true }));
  sessionStorage.removeItem(key);
}
