// The process that loads the user's tools and answers the protocol. Its arguments are the compiled
// bundle and Toolgate's version.
import { pathToFileURL } from "node:url";
import { type Catalog, CatalogError, collect } from "./catalog.ts";
import type { Envelope } from "./channel.ts";
import { Lines } from "./lines.ts";
import { Log } from "./log.ts";
import { Server } from "./server.ts";

const [bundle = "", version = ""] = process.argv.slice(2);
const log = new Log(bundle);

function send(envelope: Envelope): void {
  // Sending fails only if the launcher has gone, and "disconnect" follows.
  if (process.connected) process.send?.(envelope, () => {});
}

/** Exits whatever timers and sockets the tools still hold. */
function exit(status: number): Promise<never> {
  return new Promise(() => process.stderr.write("", () => process.exit(status)));
}

async function load(): Promise<Catalog> {
  try {
    const { tools } = await import(pathToFileURL(bundle).href);
    return collect(tools, log);
  } catch (error) {
    if (error instanceof CatalogError) log.note(error.message);
    else log.error("the tools failed to load", error);
    return exit(1);
  }
}

process.on("unhandledRejection", (error) =>
  log.error("a promise was rejected and nothing awaited it", error),
);
process.on("uncaughtException", (error) => log.error("an error was thrown outside any call", error));
// Logging a broken log would never end.
process.stdout.on("error", () => {});
process.stderr.on("error", () => {});

const catalog = load();
const server = new Server(catalog, version, log, (line) => send({ toolgate: "text", text: `${line}\n` }));
const lines = new Lines(server);

process.on("message", async (envelope: Envelope) => {
  if (envelope.toolgate === "text") return lines.write(envelope.text);
  lines.end();
  await catalog;
  await server.idle();
  send({ toolgate: "end" });
});
process.on("disconnect", () => {
  server.cancelAll();
  exit(0);
});
