// Calls to the HTTP API, and among them a question about this tab.
import { flush } from "./bindings.js";
import { request } from "./requests.js";
import { config, isOnline, lacking, reportView, settled, tab } from "./socket.js";

const PATIENCE_MS = 30_000;

// Resolves to the reply's JSON, or rejects with the server's reason.
export async function api(method, path, body, options) {
  const address = new URL(`../api/${path}`, new URL(config.embed, location));
  const response = await request(address, { method, headers: { "Content-Type": "application/json" }, body, ...options });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.detail ?? `Samepage answered ${response.status}.`);
  return reply;
}

async function bringUpToDate() {
  if (!isOnline()) await new Promise((go) => document.addEventListener("sp:mounted", go, { once: true }));
  const work = [];
  document.dispatchEvent(new CustomEvent("sp:asking"));
  flush();
  reportView();
  document.dispatchEvent(new CustomEvent("sp:sending", { detail: { waitFor: (promise) => work.push(promise) } }));
  await Promise.all([...work, settled()]);
}

export async function ask(question) {
  // An answer about an earlier state of the page could be false.
  await new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(lacking() || "Samepage is offline.")), lacking() ? 0 : PATIENCE_MS);
    bringUpToDate().then(resolve, reject);
  });
  return api("POST", "ask", JSON.stringify({ question, tab }));
}
