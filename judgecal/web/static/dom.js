// Small helpers for text and elements.

export function capitalise(text) {
  return text[0].toUpperCase() + text.slice(1);
}

export function formatCount(count) {
  return count.toLocaleString("en");
}

export function byId(id) {
  return document.getElementById(id);
}

// Makes an element. A child that is a string becomes text, never markup.
export function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...children);
  return node;
}

// Sets an element's text, and hides the element if there is none.
export function setText(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}
