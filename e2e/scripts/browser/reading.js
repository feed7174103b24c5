/** @param {Element} element */
export const visible = (element) => element.checkVisibility({ visibilityProperty: true });

/** @param {Element} element */
export const shownText = (element) =>
  // biome-ignore lint/performance/useDomNodeTextContent: what is hidden must be left out
  element instanceof HTMLElement ? element.innerText : "";

/** @param {Element} element */
export const wordsOf = (element) => shownText(element).replace(/\s+/g, " ").trim();

/** @param {Element} element */
export function nameOf(element) {
  const label = "labels" in element && element.labels instanceof NodeList && element.labels[0];
  return element.getAttribute("aria-label") ?? wordsOf(label instanceof Element ? label : element);
}

/** @param {Element} within */
export const controls = (within) =>
  [...within.querySelectorAll("a[href], button, input, select, textarea, summary")].filter(
    (element) => visible(element) && !element.closest("[inert], [aria-hidden=true]"),
  );
