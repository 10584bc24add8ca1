// For pages that draw themselves: <script src="/samepage/client.js" data-chat></script>
(() => {
  const [DEBOUNCE_MS, PATIENCE_MS] = [100, 5000];
  const { src, dataset, nonce } = document.currentScript;
  const Samepage = (window.Samepage ??= {});
  const NAME = /^[A-Za-z][\w-]{0,49}$/;
  const TYPES = ["string", "integer", "number", "boolean"];
  const copies = new Set();
  const requests = new Set();
  const isOnline = () => document.documentElement.getAttribute("sp-status") === "online";
  let starting;

  // The engine gives the page a tab, which lasts for as long as its socket does.
  async function load() {
    if (document.readyState === "loading") await new Promise((go) => addEventListener("DOMContentLoaded", go));
    if (!document.querySelector("meta[name=samepage]")) {
      const response = await fetch(new URL(`embed/?${new URLSearchParams({ ...dataset })}`, src));
      if (!response.ok) throw new Error(`Samepage answered ${response.status}.`);
      const html = await response.text();
      if (!html.trim()) return false;
      const fragment = document.createRange().createContextualFragment(html);
      for (const script of fragment.querySelectorAll("script")) script.async = false;
      // Theirs is the nonce of another response.
      for (const asset of fragment.querySelectorAll("script, link")) asset.nonce = nonce;
      document.body.append(fragment);
    }
    if (!isOnline()) await new Promise((go) => document.addEventListener("sp:mounted", go, { once: true }));
    return true;
  }

  // Resolves to false while nobody is signed in, and may then be called again.
  Samepage.start = async () => {
    let started = false;
    try {
      return (started = await (starting ??= load()));
    } finally {
      if (!started) starting = undefined;
    }
  };

  const newId = () => Math.random().toString(36).slice(2, 10);

  // Keeps the server's copy of one thing in the tab current. The function that it returns takes the body, or nothing to delete it.
  function mirror(name, place, { endsWithPage }) {
    let [wanted, stored, timer] = [];
    let last = Promise.resolve();
    const path = () => `tabs/${Samepage.tab}/${place}`;

    async function write() {
      const body = wanted;
      if (body === stored || !isOnline()) return;
      stored = body;
      try {
        await Samepage.api(body ? "PUT" : "DELETE", path(), body, { signal: AbortSignal.timeout(PATIENCE_MS) });
        document.documentElement.dispatchEvent(new CustomEvent("sp:updated", { bubbles: true }));
      } catch (error) {
        stored = null;
        console.warn(`Samepage could not publish ${name}: ${error.message}`);
      }
    }

    const copy = {
      // One request at a time, so that an older state never overtakes a newer one.
      sync() {
        clearTimeout(timer);
        const request = (last = last.then(write).then(() => {
          requests.delete(request);
          if (last === request && !wanted && stored === undefined) copies.delete(copy);
        }));
        requests.add(request);
      },
      isBehind: () => wanted !== stored,
      forget: () => (stored = null),
      leave: () => endsWithPage || stored === undefined || Samepage.api("DELETE", path(), undefined, { keepalive: true }).catch(() => {}),
    };

    return (body) => {
      wanted = body;
      copies.add(copy);
      clearTimeout(timer);
      timer = setTimeout(copy.sync, body ? DEBOUNCE_MS : 0);
    };
  }

  Samepage.widget = (widgetType, { label } = {}) => {
    // New on every page, so that a late request from the last page cannot touch this one's widgets.
    const id = `${widgetType.replace(/[^\w-]/g, "").slice(0, 100)}-${newId()}`;
    const want = mirror(widgetType, `widgets/${id}`, { endsWithPage: false });
    return { id, publish: (state, summary) => want(JSON.stringify({ widgetType, label, state, summary })), remove: () => want() };
  };

  const actions = new Map();
  const wantActions = mirror("the page's actions", "actions", { endsWithPage: true });
  const offerActions = () => wantActions(JSON.stringify({ actions: [...actions.values()] }));

  function argumentOf([name, given]) {
    const argument = typeof given === "string" ? { type: given } : Array.isArray(given) ? { choices: given } : given;
    if (!NAME.test(name) || !TYPES.includes(argument?.type ?? "string")) throw new TypeError(`The argument "${name}" needs a plain name, and a list of choices or one of the types ${TYPES.join(", ")}.`);
    return [name, argument];
  }

  Samepage.action = ({ name, description, arguments: declared = {}, handler }) => {
    if (!NAME.test(name ?? "") || typeof handler !== "function") throw new TypeError("An action needs a name such as archive_ticket, and a handler.");
    const action = { id: newId(), name, description, arguments: Object.fromEntries(Object.entries(declared).map(argumentOf)), handler };
    actions.set(name, action);
    offerActions();
    return { remove: () => void (actions.get(name) === action && actions.delete(name) && offerActions()) };
  };

  // For the script that runs what the user has approved.
  Samepage.handlerOf = (id) => [...actions.values()].find((action) => action.id === id)?.handler;

  function published() {
    for (const copy of copies) if (copy.isBehind()) copy.sync();
    return requests.size ? Promise.all(requests) : undefined;
  }

  // The engine replaces this with its own.
  Samepage.ask ??= async (question) => {
    if (!(await Samepage.start())) throw new Error("Sign in first.");
    return Samepage.ask(question);
  };

  document.addEventListener("sp:sending", ({ detail }) => detail.waitFor(published()));
  document.addEventListener("sp:mounted", () => {
    for (const copy of copies) copy.forget();
    published();
  });
  addEventListener("pagehide", () => copies.forEach((copy) => copy.leave()));
  Samepage.start().catch((error) => console.warn(`Samepage could not start: ${error.message}`));
})();
