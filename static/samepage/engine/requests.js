// HTTP requests with the CSRF token, which every sign-in replaces.
const META = "meta[name=samepage]";
const PATIENCE_MS = 5000;
const config = document.querySelector(META).dataset;
let renewing;

async function fetchToken() {
  const response = await fetch(config.embed, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const current = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(META)?.dataset;
  // One user's page must not write to the account of another who has signed in since.
  if (current?.draftOwner !== config.draftOwner) return false;
  config.csrf = current.csrf;
  for (const field of document.querySelectorAll("input[name=csrfmiddlewaretoken]")) field.value = current.csrf;
  return true;
}

// Resolves to whether it got one.
export function renewToken() {
  renewing ??= fetchToken().catch(() => false).finally(() => (renewing = undefined));
  return renewing;
}

// As `fetch`. A request that is forbidden is sent once more, with a fresh token.
export async function request(address, options = {}) {
  const attempt = () => {
    const headers = new Headers(options.headers);
    headers.set("X-CSRFToken", config.csrf);
    // Django prefers a form's own field to the header.
    if (options.body instanceof FormData) options.body.delete("csrfmiddlewaretoken");
    return fetch(address, { ...options, headers });
  };
  if (renewing) await renewing;
  const response = await attempt();
  return response.status === 403 && (await renewToken()) ? attempt() : response;
}
