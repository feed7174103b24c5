import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

/** Frames of the runtime and of the code that we add to a bundle. */
const plumbing = /node:internal|toolgate:|\((native|unknown|index \d+)[:)]/;

/** Writes to stderr, with stack frames moved from the bundle to the user's own files. */
export class Log {
  readonly #bundle: string;
  readonly #folder: string;
  #map: SourceMap | undefined;

  constructor(bundle: string) {
    // Read now: a rebuild replaces the file.
    this.#bundle = readFileSync(bundle, "utf8");
    this.#folder = basename(dirname(bundle));
  }

  note(text: string): void {
    process.stderr.write(`toolgate: ${text}\n`);
  }

  error(what: string, error: unknown): void {
    // Not inspect for an Error, since Bun's quotes the bundle's source.
    const stacks = causes(error).map((each) => (each instanceof Error ? stackOf(each) : inspect(each)));
    const lines = stacks.join("\ncaused by ").split("\n");
    this.note(`${what}: ${lines.flatMap((line) => this.#locate(line) ?? []).join("\n")}`);
  }

  /** Returns a line of a stack as the user should see it, or nothing for a frame of ours. */
  #locate(line: string): string | undefined {
    if (!/^\s+at /.test(line)) return line;
    if (!line.includes(this.#folder)) return plumbing.test(line) ? undefined : line;

    const [, caller, row, column] =
      /^\s+at (?:async )?(?:(.+?) \()?.*tools\.mjs:(\d+):(\d+)\)?$/.exec(line) ?? [];
    if (!row) return undefined;
    this.#map ??= inlineMap(this.#bundle);
    const origin = this.#map.findEntry(Number(row) - 1, Number(column) - 1);
    if (!("originalSource" in origin) || !origin.originalSource?.startsWith("file:")) return undefined;
    const place = `${fileURLToPath(origin.originalSource)}:${origin.originalLine + 1}:${origin.originalColumn + 1}`;
    return caller ? `    at ${caller} (${place})` : `    at ${place}`;
  }
}

/** Returns what a thrown value says, with no stack. */
export function messageOf(error: unknown): string {
  if (typeof error === "string") return error;
  // A connection refused on every address of a host is an AggregateError with no message of its own.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join("; ");
  const { message } = Object(error);
  return typeof message === "string" ? message : "";
}

function stackOf(error: Error): string {
  const frames = (error.stack ?? "").split("\n").filter((line) => /^\s+at /.test(line));
  return [`${error.name}: ${messageOf(error)}`, ...frames].join("\n");
}

function causes(error: unknown): unknown[] {
  const chain = new Set([error]);
  for (const link of chain) if (link instanceof Error && link.cause !== undefined) chain.add(link.cause);
  return [...chain];
}

function inlineMap(bundle: string): SourceMap {
  const map = JSON.parse(Buffer.from(bundle.slice(bundle.lastIndexOf(",") + 1), "base64").toString());
  const sources = map.sources.map((source: string) => new URL(source, map.sourceRoot).href);
  return new SourceMap({ ...map, sources });
}
