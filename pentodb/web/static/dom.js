// Builds elements. Strings only ever become text nodes, so no input is read as markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const show = (element, ...children) => element.replaceChildren(...children.filter(Boolean));

// Leaves equal text alone, so that a screen reader does not say it again.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Greys a button out while its work runs. Disabling it would take the keyboard's focus away.
export function showBusy(button, busy) {
  button.ariaDisabled = busy ? "true" : null;
}

const keptChildren = new WeakMap();

// Like `show`, but each child is given as a key and a function that makes it. A child whose key is
// unchanged stays in place, and so keeps the focus or a press that is under way.
export function showKeyed(element, makers) {
  const before = keptChildren.get(element) ?? new Map();
  const now = new Map(makers.map(([key, make]) => [key, before.get(key) ?? make()]));
  before.forEach((child, key) => now.has(key) || child.remove());
  [...now.values()].forEach((child, index) => {
    if (element.children[index] !== child) element.insertBefore(child, element.children[index] ?? null);
  });
  keptChildren.set(element, now);
}

export const number = (n) => n.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
