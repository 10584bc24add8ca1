// For pages that draw themselves: <script src="/samepage/client.js" data-chat></script>
(() => {
  const [DEBOUNCE_MS, PATIENCE_MS] = [100, 5000];
  const { src, dataset, nonce } = document.currentScript;
  const Samepage = (window.Samepage ??= {});
  const widgets = new Set();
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

  Samepage.widget = (widgetType, { label } = {}) => {
    // New on every page, so that a late request from the last page cannot touch this one's widgets.
    const id = `${widgetType.replace(/[^\w-]/g, "").slice(0, 100)}-${Math.random().toString(36).slice(2, 10)}`;
    let [wanted, stored, timer] = [];
    let last = Promise.resolve();
    const path = () => `tabs/${Samepage.tab}/widgets/${id}`;

    async function write() {
      const body = wanted;
      if (body === stored || !isOnline()) return;
      stored = body;
      try {
        await Samepage.api(body ? "PUT" : "DELETE", path(), body, { signal: AbortSignal.timeout(PATIENCE_MS) });
        document.documentElement.dispatchEvent(new CustomEvent("sp:updated", { bubbles: true }));
      } catch (error) {
        stored = null;
        console.warn(`Samepage could not publish ${widgetType}: ${error.message}`);
      }
    }

    const widget = {
      // One request at a time, so that an older state never overtakes a newer one.
      sync() {
        clearTimeout(timer);
        const request = (last = last.then(write).then(() => {
          requests.delete(request);
          if (last === request && !wanted && stored === undefined) widgets.delete(widget);
        }));
        requests.add(request);
      },
      isBehind: () => wanted !== stored,
      forget: () => (stored = null),
      leave: () => stored === undefined || Samepage.api("DELETE", path(), undefined, { keepalive: true }).catch(() => {}),
    };

    function want(body) {
      wanted = body;
      widgets.add(widget);
      clearTimeout(timer);
      timer = setTimeout(widget.sync, body ? DEBOUNCE_MS : 0);
    }

    return { id, publish: (state, summary) => want(JSON.stringify({ widgetType, label, state, summary })), remove: () => want() };
  };

  function published() {
    for (const widget of widgets) if (widget.isBehind()) widget.sync();
    return requests.size ? Promise.all(requests) : undefined;
  }

  // The engine replaces this with its own.
  Samepage.ask ??= async (question) => {
    if (!(await Samepage.start())) throw new Error("Sign in first.");
    return Samepage.ask(question);
  };

  document.addEventListener("sp:sending", ({ detail }) => detail.waitFor(published()));
  document.addEventListener("sp:mounted", () => {
    for (const widget of widgets) widget.forget();
    published();
  });
  addEventListener("pagehide", () => widgets.forEach((widget) => widget.leave()));
  Samepage.start().catch((error) => console.warn(`Samepage could not start: ${error.message}`));
})();
