import { call } from "./call.ts";
import { type Catalog, withheldKey } from "./catalog.ts";
import { isObject, type JsonObject, parse, stringify } from "./json.ts";
import type { Log } from "./log.ts";

const newestRevision = "2025-11-25";
const revisions: unknown[] = ["2025-03-26", "2025-06-18", newestRevision];

const parseError = -32700;
const invalidRequest = -32600;
const methodNotFound = -32601;
const invalidParams = -32602;
const internalError = -32603;

class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** An MCP server over lines of JSON. Requests run side by side, and wait for the catalog only if they need it. */
export class Server {
  /** The requests in flight, by the JSON of their id, so that 1 and "1" differ. */
  readonly #running = new Map<string, AbortController>();
  readonly #unanswered = new Set<Promise<void>>();

  constructor(
    private readonly catalog: Promise<Catalog>,
    private readonly version: string,
    private readonly log: Log,
    private readonly send: (line: string) => void,
  ) {}

  receive(line: string): void {
    if (!line) return;
    const answered = this.#answer(line).then((reply) => {
      if (reply) this.send(reply);
      this.#unanswered.delete(answered);
    });
    this.#unanswered.add(answered);
  }

  /** Resolves once all that was received has been answered. */
  async idle(): Promise<void> {
    await Promise.all(this.#unanswered);
  }

  cancelAll(): void {
    for (const request of this.#running.values()) request.abort();
  }

  async #answer(line: string): Promise<string | undefined> {
    let message: unknown;
    try {
      message = parse(line);
    } catch {
      return failure(null, parseError, "The message is not valid JSON.");
    }
    if (!isObject(message)) return failure(null, invalidRequest, "A message must be an object.");
    const { id, method } = message;
    const params = isObject(message.params) ? message.params : {};
    if (method === undefined && ("result" in message || "error" in message)) return undefined;
    if (typeof method !== "string")
      return failure(isId(id) ? id : null, invalidRequest, "The method is missing.");
    if (id === undefined) {
      if (method === "notifications/cancelled") this.#running.get(stringify(params.requestId))?.abort();
      return undefined;
    }
    if (!isId(id)) return failure(null, invalidRequest, "An id must be a string or a number.");

    const key = stringify(id);
    if (this.#running.has(key)) return failure(id, invalidRequest, `The id ${key} is still in use.`);
    const request = new AbortController();
    this.#running.set(key, request);
    try {
      const result = await this.#dispatch(method, params, request.signal);
      return request.signal.aborted ? undefined : stringify({ jsonrpc: "2.0", id, result });
    } catch (error) {
      if (request.signal.aborted) return undefined;
      if (error instanceof ProtocolError) return failure(id, error.code, error.message);
      this.log.error(`${method} failed`, error);
      return failure(
        id,
        internalError,
        "The request failed unexpectedly. The connector's log has the cause.",
      );
    } finally {
      this.#running.delete(key);
    }
  }

  async #dispatch(method: string, params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const meta = isObject(params._meta) ? params._meta : {};
    switch (method) {
      case "ping":
        return {};
      case "initialize":
        await this.catalog; // tools that fail to load fail the handshake
        return {
          protocolVersion: revisions.includes(params.protocolVersion)
            ? params.protocolVersion
            : newestRevision,
          capabilities: { tools: {}, experimental: { "dev.toolgate/caller": {}, [withheldKey]: {} } },
          serverInfo: { name: "toolgate", version: this.version },
        };
      case "tools/list": {
        const { served, withheld } = await this.catalog;
        const tools = [...served.values()].map((tool) => tool.listing);
        return { tools: meta[withheldKey] === true ? [...tools, ...withheld] : tools };
      }
      case "tools/call": {
        const tool = (await this.catalog).served.get(params.name as string);
        if (!tool)
          throw new ProtocolError(invalidParams, `There is no tool named ${stringify(params.name)}.`);
        const args = params.arguments ?? {};
        if (!isObject(args)) throw new ProtocolError(invalidParams, "The arguments must be an object.");
        const report = (progress: JsonObject) =>
          this.send(stringify({ jsonrpc: "2.0", method: "notifications/progress", params: progress }));
        return call(tool, { args, meta, signal, report }, this.log);
      }
      default:
        throw new ProtocolError(methodNotFound, `There is no method named ${stringify(method)}.`);
    }
  }
}

function isId(id: unknown): boolean {
  return typeof id === "string" || typeof id === "number" || typeof id === "bigint";
}

function failure(id: unknown, code: number, message: string): string {
  return stringify({ jsonrpc: "2.0", id, error: { code, message } });
}
