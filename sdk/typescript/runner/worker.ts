// The process that loads the user's tools and answers the protocol. Its arguments are the compiled
// bundle and Toolgate's version.
import { pathToFileURL } from "node:url";
import { type Catalog, CatalogError, collect } from "./catalog.ts";
import type { Envelope } from "./channel.ts";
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

// For the errors that tools print themselves. Bun ignores it, so Log maps those that we print.
process.setSourceMapsEnabled(true);

const catalog = load();
const server = new Server(catalog, version, log, (line) => send({ toolgate: "text", text: `${line}\n` }));

// Lines end at line feeds alone: node:readline also cuts at characters that a JSON string may hold.
// The connector in front bounds their length.
let line = "";
function read(text: string): void {
  for (const [index, piece] of text.split("\n").entries()) {
    if (index > 0) server.receive(line.trim());
    line = index > 0 ? piece : line + piece;
  }
}

process.on("message", async (envelope: Envelope) => {
  if (envelope.toolgate === "text") return read(envelope.text);
  read("\n");
  await catalog;
  await server.idle();
  send({ toolgate: "end" });
});
process.on("disconnect", () => {
  server.cancelAll();
  exit(0);
});
