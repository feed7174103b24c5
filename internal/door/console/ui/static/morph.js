/**
 * Makes an element like another, touching only what differs, so that focus, typing, scrolling and
 * open details survive. Children with an id are matched by it. One marked data-keep is left alone.
 * @param {Element} present
 * @param {Element} wanted
 */
export function morph(present, wanted) {
  const focused = document.activeElement;
  reshape(present, wanted);
  // An element that changes its place loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

/**
 * @param {Element} present
 * @param {Element} wanted
 */
function reshape(present, wanted) {
  const viewersOwn = (/** @type {string} */ name) =>
    name === "aria-busy" || (name === "open" && present instanceof HTMLDetailsElement);
  for (const { name } of [...present.attributes]) {
    if (!wanted.hasAttribute(name) && !viewersOwn(name)) present.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (present.getAttribute(name) !== value && !viewersOwn(name)) present.setAttribute(name, value);
  }

  const ids = new Set([...wanted.children].map(idOf));
  for (const child of [...present.children]) {
    if (idOf(child) && !ids.has(idOf(child))) child.remove();
  }
  const byId = new Map([...present.children].map((child) => [idOf(child), child]));
  let next = present.firstChild;
  for (const node of [...wanted.childNodes]) {
    const match = idOf(node) ? byId.get(idOf(node)) : next && !idOf(next) ? next : undefined;
    if (match?.nodeName !== node.nodeName) {
      present.insertBefore(node, next);
      continue;
    }
    if (match === next) next = next.nextSibling;
    else present.insertBefore(match, next);
    if (!(match instanceof Element && node instanceof Element)) {
      if (match.nodeValue !== node.nodeValue) match.nodeValue = node.nodeValue;
    } else if (!match.hasAttribute("data-keep")) {
      reshape(match, node);
    }
  }
  while (next) {
    const extra = next;
    next = next.nextSibling;
    extra.remove();
  }
}

/**
 * Not node.id, which in a form is its field of that name.
 * @param {Node} node
 */
function idOf(node) {
  return node instanceof Element ? node.getAttribute("id") : null;
}
