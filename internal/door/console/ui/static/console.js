// Every page works as plain HTML and forms. These make it live and quick.
import { sendInPlace } from "./forms.js";
import { keepLive, refresh } from "./live.js";
import { fadeFlash, flash } from "./page.js";

/** Tells the gateway the viewer's time zone, and redraws the times if it did not know. */
function reportZone() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (zone === document.body.dataset.zone) return;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
  document.cookie = `toolgate_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;
  if (document.querySelector("time")) refresh("#nav, main");
}

/** @param {Element} button */
async function copy(button) {
  const text = button.parentElement?.querySelector("pre");
  if (!text) return;
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    // There is no clipboard API on plain HTTP.
    getSelection()?.selectAllChildren(text);
    if (!document.execCommand("copy")) return;
  }
  flash("copied");
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  const button = target.closest("[data-copy]");
  if (button) copy(button);
  if (!target.closest(".account")) document.querySelector(".account")?.removeAttribute("open");
});

// By the second click of a double click the page has changed, and another button may be under the pointer.
document.addEventListener("click", (event) => {
  const { target, detail } = event;
  if (detail > 1 && target instanceof Element && target.closest("[data-in-place] button:not([type=button])"))
    event.preventDefault();
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".account[open]");
  if (key !== "Escape" || !menu) return;
  if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
  menu.removeAttribute("open");
});

document.addEventListener("submit", (event) => {
  if (event.target instanceof HTMLFormElement && event.target.hasAttribute("data-in-place")) {
    event.preventDefault();
    sendInPlace(event.target, event.submitter);
  }
});

const problems = document.querySelector("[data-problems]");
if (problems instanceof HTMLElement) problems.focus();
reportZone();
fadeFlash();
keepLive();
