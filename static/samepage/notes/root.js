// The workspace's element. It comes late if the workspace fails to load at first, and another widget may replace it.
export let root;

export const $ = (selector) => root.querySelector(selector);

// Says whether the page has a workspace that is new to these scripts.
export function findRoot() {
  const found = document.querySelector(".sp-notes");
  if (!found || found === root) return false;
  root = found;
  return true;
}
