// The scripts' own words, in the page's language. The server finds each call's message, so give it as one literal.
const { language: code, catalog } = document.querySelector("meta[name=samepage]").dataset;
const translations = new Map(Object.entries(JSON.parse(catalog)));

export const language = code;

export function gettext(message, values = {}) {
  return (translations.get(message) ?? message).replace(/%\((\w+)\)s/g, (blank, name) => values[name] ?? blank);
}
