// An element with an id and data-live="config health calls waiting" is redrawn when any of the
// counters that it names has moved.
import { morph } from "./morph.js";
import { fetchPage } from "./page.js";

const pauseMs = 1000;
const offlineAfterMs = 4000;

/** @type {Record<string, number>} */
let latest = {};
let catchingUp = false;
/** Rises whenever a form changes the page, after which an older copy must not be drawn. */
let edition = 0;

export function pageChanged() {
  edition++;
  catchUp();
}

/** @param {string} selector the elements to redraw */
export async function refresh(selector) {
  const { source } = document.body.dataset;
  const began = edition;
  const fetched = source && (await fetchPage(source, { headers: { "Toolgate-Live": "1" } }));
  if (!fetched || began !== edition) return;
  // What the page showed may be gone, and then the whole of it gives way to the error.
  for (const present of document.querySelectorAll(fetched.response.ok ? selector : "main")) {
    const wanted = fetched.page.getElementById(present.getAttribute("id") ?? "");
    if (wanted) morph(present, wanted);
  }
  document.body.dataset.pulse = fetched.page.body.dataset.pulse;
  document.body.dataset.source = fetched.page.body.dataset.source ?? source;
}

function outOfDate() {
  const drawn = JSON.parse(document.body.dataset.pulse ?? "{}");
  const moved = Object.keys(latest).filter((topic) => latest[topic] !== drawn[topic]);
  return moved.some((topic) => document.querySelector(`[data-live~="${topic}"]`));
}

async function catchUp() {
  if (catchingUp || !document.body.dataset.source) return;
  catchingUp = true;
  while (!document.hidden && outOfDate()) {
    const known = latest;
    await refresh("[data-live]").then(
      () => {
        // The page may be newer than the last pulse that came, and is then not out of date.
        if (latest === known) latest = {};
      },
      () => {},
    );
    await new Promise((resume) => setTimeout(resume, pauseMs));
  }
  catchingUp = false;
}

/** Listens while the page can be seen, since a browser gives a site only six connections. */
export function keepLive() {
  if (!document.body.dataset.pulse) return;
  /** @type {EventSource | undefined} */
  let stream;
  let warning = 0;
  const showOffline = (/** @type {boolean} */ offline) =>
    document.querySelector("#offline p")?.toggleAttribute("hidden", !offline);

  const listen = () => {
    stream?.close();
    if (document.hidden) return;
    const opened = new EventSource("/live");
    stream = opened;
    opened.onmessage = ({ data }) => {
      clearTimeout(warning);
      warning = 0;
      showOffline(false);
      latest = JSON.parse(data);
      catchUp();
    };
    opened.onerror = () => {
      warning ||= setTimeout(showOffline, offlineAfterMs, true);
      if (opened.readyState !== EventSource.CLOSED) return;
      // Something answered, but not with a stream: a proxy, or the sign-in page.
      refresh("#nav").catch(() => {});
      setTimeout(listen, offlineAfterMs);
    };
  };
  document.addEventListener("visibilitychange", listen);
  addEventListener("pagehide", () => stream?.close());
  listen();
}
