// A page in the back/forward cache may have unanswered commands, whose ids the tab's later pages then use again.
// Whichever page mounts next is told the last id that ran, and notes it for the page that is away.
const PREFIX = "samepage.applied.";

export const noteLeaving = (page) => sessionStorage.setItem(PREFIX + page, sessionStorage.getItem(PREFIX + page) ?? "");

// The last of this page's own ids that the server has run.
export function lastAppliedOf(page, lastOfTab) {
  const unknown = Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX) && !sessionStorage.getItem(key));
  for (const key of unknown) sessionStorage.setItem(key, lastOfTab);
  const noted = sessionStorage.getItem(PREFIX + page);
  sessionStorage.removeItem(PREFIX + page);
  return Number(noted ?? Infinity);
}
