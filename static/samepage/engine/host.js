// Evaluated before our copy of htmx, which overwrites the global.
export const hostHtmx = window.htmx;
