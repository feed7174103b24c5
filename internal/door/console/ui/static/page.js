// Fetching a page, and the one line of feedback that a page can show.

const flashSeconds = 7;
let fading = 0;

/**
 * Returns the page at url. If the session is over, it leaves for the sign-in page instead.
 * @param {string} url
 * @param {RequestInit} init
 * @returns {Promise<{page: Document, response: Response} | undefined>}
 */
export async function fetchPage(url, init) {
  const response = await fetch(url, init);
  if (new URL(response.url).pathname === "/login") {
    location.assign(`/login?${new URLSearchParams({ next: document.body.dataset.source ?? "/" })}`);
    return undefined;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("main")) throw new Error("something other than the gateway answered");
  return { page, response };
}

/** @param {"copied" | "failed"} name one of the texts that the page came with */
export function flash(name) {
  const place = document.getElementById("flash");
  const line = document.createElement("p");
  line.textContent = place?.dataset[name] ?? "";
  place?.replaceChildren(line);
  fadeFlash();
}

export function fadeFlash() {
  clearTimeout(fading);
  fading = setTimeout(() => document.getElementById("flash")?.replaceChildren(), flashSeconds * 1000);
}
