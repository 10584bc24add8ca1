// Asking the site over HTTP why this page's socket never mounts.
import { language } from "./language.js";

const PATIENCE_MS = 5000;
const { embed } = document.querySelector("meta[name=samepage]").dataset;

// Resolves to a sentence, or to nothing if the site is simply down.
export async function diagnose(hasOpened) {
  const address = new URL("../diagnosis/", new URL(embed, location));
  address.search = new URLSearchParams({ language, ...(hasOpened && { opened: "" }) });
  try {
    return (await (await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) })).json()).lack;
  } catch {
    return "";
  }
}
