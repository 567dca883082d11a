// Every element is made here, from nodes and plain strings, so no text is ever read as markup.

/** @typedef {Record<string, string|number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node|string)[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node|string)[]} children
 */
export function html(tag, attributes = {}, children = []) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node|string)[]} children
 */
export function svg(tag, attributes = {}, children = []) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * Keeps the children that have not changed, and with them the user's focus and selection.
 * @param {Element} element
 * @param {Element[]} children
 */
export function refill(element, children) {
  if (element.children.length !== children.length) element.replaceChildren(...children);
  children.forEach((child, i) => {
    if (!child.isEqualNode(element.children[i])) element.children[i].replaceWith(child);
  });
}

/**
 * @param {string} label
 * @param {() => void} act
 * @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  const element = html('button', { type: 'button', ...attributes }, [label]);
  element.addEventListener('click', act);
  return element;
}

/**
 * @param {string} title
 * @param {Node[]} content
 */
export function card(title, content) {
  return html('section', { class: 'card' }, [html('h2', {}, [title]), ...content]);
}

/**
 * @param {string} tone
 * @param {string} label
 * @param {string} text
 */
export function notice(tone, label, text) {
  const parts = [html('strong', {}, [label]), html('span', {}, [text])];
  return html('p', { class: `notice ${tone}` }, label ? parts : parts.slice(1));
}
