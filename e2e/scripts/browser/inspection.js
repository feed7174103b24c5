// What must hold on every screen. Each check returns the flaws that it has found.
import { controls, nameOf, visible } from "./reading.js";

/** @param {Element} element */
const told = (element) => `${element.localName} “${nameOf(element).slice(0, 60)}”`;

/** Opens all that is folded away in the content, so that it is checked too. */
export function unfold() {
  for (const details of document.querySelectorAll("main details")) details.setAttribute("open", "");
}

export const hasAxe = () => "axe" in window;

export async function accessibility() {
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await Reflect.get(window, "axe").run({
    preload: false,
    resultTypes: ["violations"],
  });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}, ${nodes.length} times: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
}

export function layout() {
  const flaws = [];
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) flaws.push(`the page is ${scrollWidth} px wide`);
  const lime = controls(document.body).filter((element) => {
    const channels = getComputedStyle(element).backgroundColor.match(/[\d.]+/g) ?? [];
    const [red = 0, green = 0, blue = 0, alpha = 1] = channels.map(Number);
    return alpha === 1 && green > 200 && green > red && green - blue > 100;
  });
  if (lime.length > 1) flaws.push(`there are several main buttons: ${lime.map(told).join(", ")}`);
  return flaws;
}

/** @type {Map<Element, string>} each control that Tab has reached, and what was wrong with it then */
const stops = new Map();

addEventListener("keyup", ({ key }) => {
  const focused = document.activeElement;
  if (key !== "Tab" || !focused || focused === document.body) return;
  const { outlineStyle, outlineWidth } = getComputedStyle(focused);
  const { left, top, width, height } = focused.getClientRects()[0] ?? new DOMRect();
  const shown = [0.1, 0.5, 0.9].some((part) =>
    focused.contains(document.elementFromPoint(left + width * part, top + height * part)),
  );
  if (outlineStyle === "none" || outlineWidth === "0px") stops.set(focused, "shows no focus");
  else stops.set(focused, shown ? "" : "is out of sight when it has the focus");
});

/** Arrow keys move within a group of radio buttons, so Tab owes it one stop. */
function unreached() {
  const group = (/** @type {Element} */ element) =>
    element.matches("[type=radio]") ? element.closest("fieldset") : element;
  const reached = new Set([...stops.keys()].map(group));
  return controls(document.body).filter((each) => !each.matches(":disabled") && !reached.has(group(each)));
}

export const stopsLeft = () => unreached().length;

export function keyboard() {
  const flaws = unreached().map((element) => `Tab does not reach ${told(element)}`);
  for (const [element, flaw] of stops) if (flaw && visible(element)) flaws.push(`${told(element)} ${flaw}`);
  stops.clear();
  return flaws;
}
