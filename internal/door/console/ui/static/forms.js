// A form marked data-in-place is sent without leaving the page, which then turns into the answer.
import { pageChanged } from "./live.js";
import { morph } from "./morph.js";
import { fadeFlash, fetchPage, flash } from "./page.js";

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
export async function sendInPlace(form, button) {
  if (form.hasAttribute("aria-busy")) return;
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) body.append(name, String(value));
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";

  form.setAttribute("aria-busy", "true");
  try {
    const fetched = await fetchPage(action, { method: "POST", body });
    if (fetched) become(fetched.page, fetched.response, form);
  } catch {
    flash("failed");
  } finally {
    form.removeAttribute("aria-busy");
  }
}

/**
 * @param {Document} page
 * @param {Response} response
 * @param {HTMLFormElement} form
 */
function become(page, response, form) {
  for (const id of ["nav", "main", "flash"]) {
    const [present, wanted] = [document.getElementById(id), page.getElementById(id)];
    if (present && wanted) morph(present, wanted);
  }
  Object.assign(document.body.dataset, page.body.dataset);
  document.title = page.title;
  if (response.redirected) {
    if (new URL(response.url).pathname !== location.pathname) scrollTo(0, 0);
    history.replaceState(null, "", response.url);
    form.reset();
  }
  const focus = document.querySelector("[data-problems], [data-focus]");
  if (focus instanceof HTMLElement) focus.focus();
  else if (document.activeElement === document.body)
    document.getElementById("main")?.focus({ preventScroll: true });
  fadeFlash();
  pageChanged();
}
