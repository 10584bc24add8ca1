// The tab's socket. A command stays queued until it is acknowledged, and is resent after a reconnect.
import { elementOf, update } from "./morph.js";
import { showStatus, toast } from "./notices.js";
import { currentView } from "./view.js";

const [SIGNED_OUT, SUPERSEDED, REFUSED, TRY_AGAIN] = [4401, 4409, 4422, 4503];
const [PING_MS, PATIENCE_MS, LONGEST_WAIT_MS] = [10000, 30000, 5000];
const TAB_KEY = "samepage.tab";

export const config = document.querySelector("meta[name=samepage]").dataset;
const findRoots = () => [...document.querySelectorAll("[sp-spec]")];
let roots = findRoots();
// crypto.randomUUID is missing from pages served over plain HTTP.
const uuid = () => URL.createObjectURL(new Blob()).slice(-36);
const page = uuid();
const queue = [];
let socket, retry, askedAt, sentView, lastError, outage;
let [mounted, fresh, sequence, failures, versions] = [false, true, 0, 0, {}];

// The id is in storage only between two pages, so a duplicated tab finds none and becomes its own.
export let tab = sessionStorage.getItem(TAB_KEY) ?? uuid();
sessionStorage.removeItem(TAB_KEY);

export const isOnline = () => mounted;
export const settled = () => Promise.all(queue.map((command) => command.done));
export const unsettled = () => queue.length > 0;
// A report on a host's own form describes this page alone, and must not get in the way of submitting that form.
export const wouldLoseCommands = () => queue.some(({ message }) => !elementOf(message.widget)?.matches("[sp-kind=web_form]"));

function transmit(message) {
  socket.send(JSON.stringify(message));
  if (message.type !== "view") askedAt ??= Date.now();
}

export function reportView() {
  const view = currentView();
  if (!mounted || JSON.stringify(view) === sentView) return;
  sentView = JSON.stringify(view);
  transmit(view);
}

function dispatch(command) {
  if (!mounted || !command || command.held || command.sentOn === socket) return;
  reportView();
  command.id ??= ++sequence;
  command.sentOn = socket;
  transmit({ id: command.id, type: "command", ...command.message });
}

function dispatchNext() {
  while (queue[0]?.isNeedless?.()) queue.shift().resolve(true);
  dispatch(queue[0]);
}

// State that other scripts publish over HTTP must arrive before a question about it.
function holdForOthers(command) {
  const work = [];
  const waitFor = (promise) => promise && work.push(promise);
  document.dispatchEvent(new CustomEvent("sp:sending", { detail: { waitFor } }));
  command.held = work.length > 0;
  if (!command.held) return;
  Promise.allSettled(work).then(() => {
    command.held = false;
    dispatchNext();
  });
}

// Resolves to whether the action succeeded. One is in flight at a time, so a resend is never ambiguous.
// `isNeedless` is asked when its turn comes, and `answered` is told what its reply did to the page.
export function enqueue(message, { isNeedless, answered } = {}) {
  if (new Blob([JSON.stringify(message)]).size > config.maxBytes - 100) {
    toast(`That is too large to send. The limit is ${Number(config.maxBytes).toLocaleString()} bytes.`, { error: true });
    return Promise.resolve(false);
  }
  const command = { message, isNeedless, answered };
  command.done = new Promise((resolve) => (command.resolve = resolve));
  queue.push(command);
  holdForOthers(command);
  dispatchNext();
  return command.done;
}

const effects = {
  toast: (text) => toast(text),
  navigate: (url) => setTimeout(() => settled().then(() => location.assign(url))),
  push(url) {
    if (new URL(url, location).href === location.href) return;
    history.replaceState({ ...history.state, samepage: true }, "");
    history.pushState({ samepage: true }, "", url);
  },
  emit: (name, instance, detail) =>
    (elementOf(instance) ?? document).dispatchEvent(new CustomEvent(`sp:${name}`, { detail, bubbles: true })),
};

// The refused message had no effect, so it is sent again rather than lost.
function slowDown({ id, error, retryAfter }) {
  if (!mounted) return drop();
  toast(`${error} Waiting a moment…`);
  setTimeout(() => {
    if (id && id === queue[0]?.id) queue[0].sentOn = undefined;
    sentView = undefined;
    reportView();
    dispatch(queue[0]);
  }, retryAfter * 1000);
}

function receive(reply) {
  if (reply.type === "pong") {
    if (Object.entries(reply.versions).some(([instance, version]) => versions[instance] !== version)) drop();
    return;
  }
  if (reply.retryAfter) return slowDown(reply);
  Object.assign(versions, reply.versions);
  const focused = document.activeElement;
  update(reply);
  if ("outage" in reply) {
    outage = reply.outage;
    if (mounted || reply.type === "mounted") showStatus("online", outage);
  }
  if (reply.type === "mounted") {
    [mounted, fresh, failures, sequence] = [true, false, 0, Math.max(sequence, reply.command)];
    document.dispatchEvent(new CustomEvent("sp:mounted"));
  }
  for (const [name, ...args] of reply.effects ?? []) effects[name](...args);
  if (reply.error && mounted) toast(reply.error, { error: true });
  lastError = reply.error;
  if (reply.id && reply.id === queue[0]?.id) {
    const command = queue.shift();
    command.answered?.({ ledOn: Boolean(reply.html) || ![focused, document.body].includes(document.activeElement) });
    command.resolve(!reply.error);
  }
  dispatchNext();
  if (reply.type === "mounted" || reply.effects) reportView();
}

function close() {
  clearTimeout(retry);
  if (socket) {
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }
  [socket, mounted, askedAt] = [undefined, false, undefined];
}

function drop({ code } = {}) {
  close();
  if (code === SIGNED_OUT) return showStatus("ended", "You are signed out. Reload the page to sign in.");
  if (code === REFUSED) return showStatus("ended", lastError ?? "The server refused this page. Reload it.");
  if (code === SUPERSEDED) tab = uuid();
  if (code !== TRY_AGAIN) outage = "";
  showStatus("offline", outage || "Offline. Reconnecting… What you type is kept.");
  document.dispatchEvent(new CustomEvent("sp:offline"));
  retry = setTimeout(connect, Math.min(LONGEST_WAIT_MS, 200 * 2 ** failures++) * (0.5 + Math.random() / 2));
}

export function connect() {
  close();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/samepage/tab/`);
  askedAt = Date.now();
  socket.onopen = () => {
    const view = currentView();
    sentView = JSON.stringify(view);
    transmit({ type: "mount", tab, page, widgets: roots.map((root) => root.getAttribute("sp-spec")), fresh, view });
  };
  // A large reply comes in pieces, of which all but the last start with a plus sign.
  let gathered = "";
  socket.onmessage = ({ data }) => {
    askedAt = undefined;
    if (data.startsWith("+")) {
      gathered += data.slice(1);
      return;
    }
    const text = gathered + data;
    gathered = "";
    receive(JSON.parse(text));
  };
  socket.onclose = drop;
}

const isWaiting = () => document.documentElement.getAttribute("sp-status") === "offline" && !socket;

function heartbeat() {
  if (askedAt && Date.now() - askedAt > PATIENCE_MS) drop();
  else if (mounted) transmit({ type: "ping" });
}

// A host's own htmx or script may swap widgets in and out of the page.
function followRoots() {
  const found = findRoots();
  if (found.length === roots.length && found.every((root, index) => root === roots[index])) return;
  roots = found;
  if (socket) connect();
}

new MutationObserver(followRoots).observe(document.documentElement, { childList: true, subtree: true });
setInterval(heartbeat, PING_MS);
addEventListener("offline", () => socket && drop());
addEventListener("online", () => isWaiting() && connect());
document.addEventListener("visibilitychange", () => document.hidden || (isWaiting() ? connect() : heartbeat()));
addEventListener("popstate", ({ state }) => state?.samepage && location.reload());
addEventListener("pagehide", () => {
  sessionStorage.setItem(TAB_KEY, tab);
  // The last chance to send: everything goes at once, without waiting for acknowledgements.
  queue.filter((command) => !command.isNeedless?.()).forEach(dispatch);
  close();
});
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  sessionStorage.removeItem(TAB_KEY);
  fresh = true;
  connect();
});
