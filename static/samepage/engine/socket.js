// The tab's socket. A command stays queued until it is acknowledged, and is resent after a reconnect.
import { lastAppliedOf, noteLeaving } from "./absence.js";
import { diagnose } from "./diagnosis.js";
import { gettext, language } from "./language.js";
import { update } from "./morph.js";
import { showStatus, toast } from "./notices.js";
import { renewToken } from "./requests.js";
import { edits, startReply, typingOn } from "./typing.js";
import { currentView } from "./view.js";
import { elementOf, isBroken, specOf } from "./widgets.js";

const SIGNED_OUT = 4401;
const SUPERSEDED = 4409;
const REFUSED = 4422;
const TRY_AGAIN = 4503;
const PING_MS = 10_000;
const PATIENCE_MS = 30_000;
const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 5000;
const FAILURES_TO_DIAGNOSE = 3;
const LACKING_WAIT_MS = 15_000;
const TYPING_PAUSE_MS = 1500;
// What a command's ids and type add to its message.
const ENVELOPE_BYTES = 100;
const STAND_IN_ACTIONS = ["load_again", "load_afresh"];
const TAB_KEY = "samepage.tab";

export const config = document.querySelector("meta[name=samepage]").dataset;
export const findRoots = () => [...document.querySelectorAll("[sp-spec]")];
let specs = findRoots().map(specOf);
// crypto.randomUUID is missing from pages served over plain HTTP.
const uuid = () => URL.createObjectURL(new Blob()).slice(-36);
const page = uuid();
const queue = [];
let socket, retry, askedAt, sentView, lastError, outage;
// What the site lacks, if this page has never mounted and the site can tell why.
let lack;
let hasOpened = false;
let mounted = false;
let signedOut = false;
let fresh = true;
let sequence = 0;
let failures = 0;
let versions = {};
let progress = Promise.withResolvers();

// The id is in storage only between two pages, so a duplicated tab finds none and becomes its own.
export let tab = sessionStorage.getItem(TAB_KEY) ?? uuid();
sessionStorage.removeItem(TAB_KEY);

const isForStandIn = ({ message }) => STAND_IN_ACTIONS.includes(message.action);
// The commands of a widget that failed to load wait until it loads, and let other widgets' commands pass.
const isParked = (command) => isBroken(command.message.widget) && !isForStandIn(command);
const isDue = (command) => queue.includes(command) && !isParked(command);
// A command has an id from when it is first sent.
const next = () => queue.find(({ id }) => id) ?? queue.find(isDue);
const isNeedless = (command) => command.isNeedless?.() || (isForStandIn(command) && !isBroken(command.message.widget));

export async function settled() {
  const earlier = [...queue];
  while (earlier.some(isDue)) await progress.promise;
}

export const lacking = () => lack;
export const isOnline = () => mounted;
export const unsettled = () => queue.some(isDue);
// A report on a host's own page describes that page alone, and must not get in the way of leaving it.
export const wouldLoseCommands = () => queue.some(({ message, swap }) => !swap && !elementOf(message.widget)?.matches("[sp-kind=web_form], [sp-kind=listed_page]"));

function transmit(message) {
  // Half of an emoji is no Unicode, and the server would refuse the whole message.
  socket.send(JSON.stringify(message, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));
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
  transmit({ id: command.id, first_id: command.firstId, type: "command", ...command.message });
}

function finish(command, succeeded) {
  queue.splice(queue.indexOf(command), 1);
  command.resolve(succeeded);
}

function dispatchNext() {
  while (next() && !next().id && (next().swap || isNeedless(next()))) {
    next().swap?.();
    finish(next(), true);
  }
  dispatch(next());
  progress.resolve();
  progress = Promise.withResolvers();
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
// `isNeedless` is asked when its turn comes, `answered` is told what its reply did to the page, and `source` is the control
// whose text it carries.
export function enqueue(message, { isNeedless, answered, source } = {}) {
  if (new Blob([JSON.stringify(message)]).size > config.maxBytes - ENVELOPE_BYTES) {
    toast(gettext("That is too large to send. The limit is %(bytes)s bytes.", { bytes: Number(config.maxBytes).toLocaleString() }), { error: true });
    return Promise.resolve(false);
  }
  const { promise, resolve } = Promise.withResolvers();
  const command = { message, isNeedless, answered, source, resolve, queuedAt: edits };
  queue.push(command);
  holdForOthers(command);
  dispatchNext();
  return promise;
}

// It waits its turn in the queue, so that earlier commands reach the widgets that they were meant for.
export function remount(newSpecs) {
  const swap = () => {
    specs = newSpecs;
    if (socket) connect();
  };
  queue.push({ swap, message: {}, resolve() {}, queuedAt: edits });
  dispatchNext();
}

async function navigate(url) {
  let seen;
  // Leaving in the middle of a word would lose the rest of it.
  while (typingOn() && seen !== edits) {
    seen = edits;
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  }
  await settled();
  location.assign(url);
}

const effects = {
  toast: (text) => toast(text),
  navigate: (url) => setTimeout(() => navigate(url)),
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
  toast(`${error} ${gettext("Waiting a moment…")}`);
  setTimeout(() => {
    if (id && id === next()?.id) next().sentOn = undefined;
    sentView = undefined;
    reportView();
    dispatch(next());
  }, retryAfter * 1000);
}

// The server has run neither this command nor a later one, so it can be sent again under a new id.
function park(command) {
  command.firstId ??= command.id;
  command.id = command.sentOn = undefined;
}

// A script that shows the reason by itself cancels `sp:refused`.
function showRefusal(error, command) {
  const refused = new CustomEvent("sp:refused", { detail: { ...command?.message, error }, cancelable: true });
  if (document.dispatchEvent(refused)) toast(error, { error: true });
}

function receive(reply) {
  if (reply.type === "pong") {
    if (Object.entries(reply.versions).some(([instance, version]) => versions[instance] !== version)) drop();
    return;
  }
  if (reply.retryAfter) return slowDown(reply);
  const command = reply.id && reply.id === next()?.id ? next() : undefined;
  if (command && reply.error && isParked(command)) {
    park(command);
    return dispatchNext();
  }
  Object.assign(versions, reply.versions);
  const focused = document.activeElement;
  // A mount shows the result of a command whose reply was lost. The first one may show another view than the page came with.
  startReply(fresh ? { queuedAt: 0 } : (next() ?? { queuedAt: edits }));
  update(reply, command?.message, specs);
  if ("outage" in reply) {
    outage = reply.outage;
    if (mounted || reply.type === "mounted") showStatus("online", outage);
  }
  if (reply.type === "mounted") {
    mounted = true;
    fresh = false;
    failures = 0;
    lack = "";
    if (signedOut) renewToken();
    signedOut = false;
    sequence = Math.max(sequence, reply.command);
    const applied = lastAppliedOf(page, reply.command);
    for (const unrun of queue.filter(({ id }) => id > applied)) unrun.id = undefined;
    document.documentElement.removeAttribute("sp-departed");
    document.dispatchEvent(new CustomEvent("sp:mounted"));
  }
  for (const [name, ...args] of reply.effects ?? []) effects[name](...args);
  if (reply.error && mounted) showRefusal(reply.error, command);
  lastError = reply.error;
  if (command) {
    command.answered?.({ ledOn: Boolean(reply.html) || ![focused, document.body].includes(document.activeElement) });
    finish(command, !reply.error);
  }
  dispatchNext();
  if (reply.type === "mounted" || reply.effects) reportView();
}

function close() {
  clearTimeout(retry);
  if (socket) {
    socket.onopen = socket.onmessage = socket.onerror = socket.onclose = null;
    socket.close();
  }
  socket = askedAt = undefined;
  mounted = false;
}

function drop({ code } = {}) {
  close();
  signedOut = code === SIGNED_OUT;
  // Back has brought this page up after a sign-out, perhaps for the next person.
  if (fresh && (signedOut || code === REFUSED)) document.documentElement.setAttribute("sp-departed", "");
  if (signedOut) return showStatus("ended", gettext("You are signed out. To keep what you typed here, sign in from another tab and come back."));
  if (code === REFUSED) return showStatus("ended", lastError ?? gettext("The server refused this page. Reload it."));
  if (code === SUPERSEDED) tab = uuid();
  if (code !== TRY_AGAIN) outage = "";
  if (lack) showStatus("unavailable", lack);
  else showStatus("offline", outage || gettext("Offline. Reconnecting… What you type is kept."));
  document.dispatchEvent(new CustomEvent("sp:offline"));
  const wait = lack ? LACKING_WAIT_MS : Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** failures);
  retry = setTimeout(connect, wait * (0.5 + Math.random() / 2));
  if (++failures % FAILURES_TO_DIAGNOSE === 0 && fresh && !outage) findLack();
}

async function findLack() {
  const found = await diagnose(hasOpened);
  if (!fresh) return;
  lack = found;
  if (lack) showStatus("unavailable", lack);
}

export function connect() {
  close();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/samepage/tab/`);
  askedAt = Date.now();
  socket.onopen = () => {
    hasOpened = true;
    const view = currentView();
    sentView = JSON.stringify(view);
    transmit({ type: "mount", tab, page, widgets: specs, fresh, language, view });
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
  // A socket that the page's policy forbids fails without closing.
  socket.onerror = () => socket.readyState === WebSocket.CLOSED && drop();
}

const isWaiting = () => ["offline", "unavailable"].includes(document.documentElement.getAttribute("sp-status")) && !socket;

function heartbeat() {
  if (askedAt && Date.now() - askedAt > PATIENCE_MS) drop();
  else if (mounted) transmit({ type: "ping" });
}

setInterval(heartbeat, PING_MS);
addEventListener("offline", () => socket && drop());
addEventListener("online", () => isWaiting() && connect());
// The user may have signed in from another tab.
addEventListener("focus", () => signedOut && !socket && connect());
document.addEventListener("visibilitychange", () => document.hidden || (isWaiting() ? connect() : heartbeat()));
addEventListener("popstate", ({ state }) => state?.samepage && location.reload());
addEventListener("pagehide", ({ persisted }) => {
  sessionStorage.setItem(TAB_KEY, tab);
  // The last chance to send: everything goes at once, without waiting for acknowledgements.
  queue.filter((command) => isDue(command) && !command.swap && !isNeedless(command)).forEach(dispatch);
  if (persisted && queue.some(({ id }) => id)) noteLeaving(page);
  close();
});
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  sessionStorage.removeItem(TAB_KEY);
  fresh = true;
  connect();
});
