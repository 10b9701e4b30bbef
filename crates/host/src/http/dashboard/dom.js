// Builds elements. Every text reaches the page through here, as a text node.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/** Controls, bidi marks and other characters without a shape, but for the line feed and the tab. */
const SHAPELESS = /((?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

/** @param {string} character */
function codePoint(character) {
  return `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  if (!child && child !== 0) return [];
  const parts = String(child).split(SHAPELESS);
  return parts.map((part, index) => (index % 2 ? h("span.shapeless", {}, codePoint(part)) : part));
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes(children)) fragment.append(node);
  element.replaceChildren(fragment);
  return element;
}

/**
 * @param {string} namespace
 * @returns {(selector: string, attributes?: Attributes, ...children: Child[]) => any}
 */
function builder(namespace) {
  return (selector, attributes = {}, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
    }
    element.classList.add(...classes);
    return fill(element, children);
  };
}

/** `h("button.primary", { click: listener, type: "button" }, "Text")` */
export const h = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");

/**
 * @param {string} id
 * @returns {any}
 */
export function byId(id) {
  return document.getElementById(id);
}

/**
 * Tells a screen reader.
 * @param {string} text
 */
export function announce(text) {
  fill(byId("said"), text);
}
