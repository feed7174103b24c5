// What a person can find on a page, by its words. The tests put this into every page. A function
// throws while what it looks for is not there, and the test then asks again.
export * from "./inspection.js";

import { controls, nameOf, shownText, visible, wordsOf } from "./reading.js";

let leaving = false;
/** @type {Element | undefined} */
let target;
let missed = false;

// A redraw may move a control between the aim and the click, which must then press nothing else.
addEventListener(
  "click",
  (event) => {
    if (!target || !(event.target instanceof Node)) return;
    missed = !target.contains(event.target) || target.getAnimations().some(({ id }) => id);
    target = undefined;
    if (!missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href]");
  if (link && !link.getAttribute("href")?.startsWith("#")) leaving = true;
});
addEventListener("submit", (event) => {
  leaving = !event.defaultPrevented;
});

new MutationObserver(() => {
  const mark = document.documentElement.outerHTML.match(/⟦.{0,60}/);
  if (mark) console.error(`a text is missing: ${mark[0]}`);
}).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

/** Returns what tells this load of a page from any other. */
export function settled() {
  if (leaving || document.readyState !== "complete") throw new Error("the page is loading");
  if (document.querySelector("form[aria-busy]")) throw new Error("a form is on its way");
  return performance.timeOrigin;
}

/** @param {string} title a heading, a legend or a label; "" is the whole page */
function titled(title) {
  settled();
  if (!title) return document.body;
  const found = [...document.querySelectorAll("h1, h2, h3, legend, nav, section[aria-label]")]
    .find((element) => visible(element) && nameOf(element) === title)
    ?.closest("article, section, fieldset, form, li, nav, main");
  if (!(found instanceof HTMLElement)) throw new Error(`no part of the page is titled “${title}”`);
  return found;
}

/** @typedef {{title: string, row: string}} Part */

/** @param {Part} part */
function find({ title, row }) {
  const whole = titled(title);
  const found = row ? [...whole.querySelectorAll("li")].find((each) => wordsOf(each).startsWith(row)) : whole;
  if (!found) throw new Error(`no row starts with “${row}”`);
  return found;
}

/**
 * Returns the control with this name, or else the one whose name starts so.
 * @param {Part} part
 * @param {string} name
 */
function control(part, name) {
  const all = controls(find(part));
  const exact = all.filter((element) => nameOf(element) === name);
  const [found, ...others] = exact.length ? exact : all.filter((element) => nameOf(element).startsWith(name));
  if (found && !others.length) return found;
  throw new Error(`“${name}” does not name one of: ${all.map(nameOf).join(" | ")}`);
}

/** @param {Part} part */
export const text = (part) => shownText(find(part));

/** @param {Part} part */
export const names = (part) => controls(find(part)).map(nameOf);

/** @type {(part: Part, wanted: string[]) => void} */
export function sees(part, wanted) {
  const missing = wanted.find((words) => !wordsOf(find(part)).includes(words));
  if (missing) throw new Error(`“${missing}” is not there`);
}

/** @type {(part: Part, name: string, property: string, wanted: string) => void} */
export function has(part, name, property, wanted) {
  const found = control(part, name);
  const got = property === "focused" ? found === document.activeElement : Reflect.get(found, property);
  if (String(got) !== wanted) throw new Error(`its ${property} is ${got}`);
}

/** @type {(upper: string, lower: string) => void} */
export function above(upper, lower) {
  if (titled(upper).getBoundingClientRect().top >= titled(lower).getBoundingClientRect().top) {
    throw new Error("it is the other way round");
  }
}

/** @type {(title: string) => boolean} */
export function framedInRed(title) {
  const [red = 0, green = 0, blue = 0] = getComputedStyle(titled(title)).borderTopColor.match(/\d+/g) ?? [];
  return +red > 1.3 * Math.max(+green, +blue);
}

/**
 * Returns where to click a control.
 * @type {(part: Part, name: string) => {x: number, y: number}}
 */
export function aim(part, name) {
  const found = control(part, name);
  if (found.matches(":disabled")) throw new Error("it is turned off");
  found.scrollIntoView({ block: "center", behavior: "instant" });
  const { left, top, width, height } = found.getClientRects()[0] ?? new DOMRect();
  const [x, y] = [left + width / 2, top + height / 2];
  if (!found.contains(document.elementFromPoint(x, y))) throw new Error("something covers it");
  [target, missed] = [found, true];
  return { x, y };
}

/**
 * Reports whether a control has the focus, and if so takes it as the aim.
 * @type {(part: Part, name: string) => boolean}
 */
export function reached(part, name) {
  const found = control(part, name);
  if (found !== document.activeElement) return false;
  [target, missed] = [found, true];
  return true;
}

export function hit() {
  settled();
  target = undefined;
  return !missed;
}

export function selectTyped() {
  target = undefined;
  document.execCommand("selectAll");
}

/**
 * Picks from a list, which the browser draws outside the page and so beyond a click's reach.
 * @type {(part: Part, name: string, label: string) => void}
 */
export function choose(part, name, label) {
  const list = control(part, name);
  const option = [...list.querySelectorAll("option")].find((each) => each.label === label);
  if (!option) throw new Error(`it offers only: ${wordsOf(list)}`);
  option.selected = true;
  list.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Returns what the gateway sends for an address, and where that links to.
 * @param {string} address
 */
export async function source(address) {
  const response = await fetch(address);
  const html = response.headers.get("Content-Type")?.startsWith("text/html") ? await response.text() : "";
  const links = [...new DOMParser().parseFromString(html, "text/html").querySelectorAll("a[href]")]
    .map((link) => new URL(link.getAttribute("href") ?? "", response.url))
    .filter(({ origin }) => origin === location.origin)
    .map(({ pathname, search }) => pathname + search);
  return { html, links };
}
