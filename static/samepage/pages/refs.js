// Numbers for the page's elements, by which the server can name one later.
const numbers = new WeakMap();
const elements = [];

export const visit = Math.random().toString(36).slice(2);

export function refOf(element) {
  if (!numbers.has(element)) numbers.set(element, elements.push(new WeakRef(element)));
  return numbers.get(element);
}

// Undefined once the element has left the page.
export function elementAt(ref) {
  const element = elements[ref - 1]?.deref();
  return element?.isConnected ? element : undefined;
}
