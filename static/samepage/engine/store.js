// Typed text that the server does not have yet, kept in this browser for its user's later pages.
// The page that a draft belongs to holds a lock on it, so only the drafts of closed pages are taken over.
const CLOSING_PAGE_MS = 3000;
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const PREFIX = "samepage.drafts.";
const releases = new Map();

const prefixOfOwner = (owner) => `${PREFIX}${owner}.`;
const prefixOf = (kind) => `${prefixOfOwner(document.querySelector("meta[name=samepage]").dataset.draftOwner)}${kind}/`;

export const uniqueName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
export const newKey = (kind) => prefixOf(kind) + uniqueName();

// Storage may be full or forbidden. The text is then only in its page, which asks before it closes.
function attempt(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

const keysFrom = (prefix) => (attempt(Object.keys) ?? []).filter((key) => key.startsWith(prefix));

const read = (key) => attempt((storage) => JSON.parse(storage.getItem(key)));
const isOld = (draft) => Date.now() - draft?.keptAt > KEPT_MS;

export const keysOf = (owner) => keysFrom(prefixOfOwner(owner));

// Says whether the draft is now stored.
export function keep(key, draft) {
  if (!releases.has(key)) {
    const released = new Promise((release) => releases.set(key, release));
    navigator.locks?.request(key, () => released);
  }
  const stored = attempt((storage) => {
    storage.setItem(key, JSON.stringify({ ...draft, keptAt: Date.now() }));
    return true;
  });
  return Boolean(stored);
}

export function forget(key) {
  attempt((storage) => storage.removeItem(key));
  releases.get(key)?.();
  releases.delete(key);
}

keysFrom(PREFIX).filter((key) => isOld(read(key))).forEach(forget);

// Calls `found(draft, key)` for each draft left behind. To take one over, keep it under a new key and forget the old.
export function findAbandoned(kind, found) {
  for (const key of keysFrom(prefixOf(kind))) {
    const offer = () => {
      const draft = read(key);
      if (draft) found(draft, key);
    };
    // Pages served over plain HTTP have no locks. An open page's draft is then offered too, which loses nothing.
    if (!navigator.locks) {
      offer();
      continue;
    }
    navigator.locks.request(key, { signal: AbortSignal.timeout(CLOSING_PAGE_MS) }, offer).catch((error) => {
      if (error.name !== "TimeoutError") throw error;
    });
  }
}
