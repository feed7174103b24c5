// The list keeps every call in its place, but a redraw can still move a button: a warning appears
// above it, or it is new. One marked data-steady then takes no press until the eye has caught up.
const pauseMs = 1200;
const toleranceInPixels = 4;

/** @type {WeakMap<Element, number>} */
const places = new WeakMap();

/** @param {boolean} redrawn false if the viewer's own doing has moved things */
function measure(redrawn) {
  for (const button of document.querySelectorAll("[data-steady]")) {
    const place = button.getBoundingClientRect().top + scrollY;
    const stayed = Math.abs(place - (places.get(button) ?? Infinity)) <= toleranceInPixels;
    if (redrawn && !stayed) button.animate({ opacity: [0.3, 0.5] }, { id: "moved", duration: pauseMs });
    places.set(button, place);
  }
}

document.addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element ? event.target.closest("[data-steady]") : null;
    if (button?.getAnimations().some(({ id }) => id === "moved")) event.preventDefault();
  },
  true,
);

new MutationObserver((changes) => measure(changes.some(({ type }) => type !== "attributes"))).observe(
  document.body,
  { subtree: true, childList: true, characterData: true, attributeFilter: ["open"] },
);
addEventListener("resize", () => measure(false));
measure(false);
