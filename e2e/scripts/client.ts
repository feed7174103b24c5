// An official TypeScript client that a Go test drives: requests come as lines of JSON, and each reply
// or notice leaves as a line that begins with its kind.
import { createInterface } from "node:readline";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";

interface Settings {
  library: "sdk" | "client";
  modern: boolean;
  to: { key: string; conversation: string } & ({ url: string } | { command: [string, ...string[]] });
}
type Call = { name: string; arguments: Record<string, unknown> };
type Request = { do: "list" } | { do: "cancel" } | ({ do: "call" } & Call);

interface Session {
  revision: string | undefined;
  list(signal: AbortSignal): Promise<unknown>;
  call(call: Call, signal: AbortSignal): Promise<unknown>;
  close(): Promise<void>;
}

const { library, modern, to }: Settings = JSON.parse(process.argv[2] ?? "");
const identity = { name: "e2e", version: "1" };
const headers = {
  Authorization: `Bearer ${to.key}`,
  ...(to.conversation && { "Toolgate-Conversation": to.conversation }),
};
const listChanged = {
  tools: { autoRefresh: false, debounceMs: 0, onChanged: () => console.log("changed tools") },
};

function onprogress(report: { progress: number; total?: number | undefined; message?: string | undefined }) {
  console.log(`progress ${report.progress}/${report.total} ${report.message}`);
}

function child([command, ...args]: [string, ...string[]]) {
  return { command, args, env: process.env as Record<string, string> };
}

async function connectSDK(): Promise<Session> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import(
    "@modelcontextprotocol/sdk/client/streamableHttp.js"
  );
  const transport = (
    "url" in to
      ? new StreamableHTTPClientTransport(new URL(to.url), { requestInit: { headers } })
      : new StdioClientTransport(child(to.command))
  ) as Transport;
  // This client tells the revision to its transport alone.
  let revision: string | undefined;
  const tellTransport = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    revision = agreed;
    tellTransport?.(agreed);
  };
  const client = new Client(identity, { listChanged });
  await client.connect(transport);
  return {
    revision,
    list: (signal) => client.listTools({}, { signal }),
    call: (call, signal) => client.callTool(call, undefined, { signal, onprogress }),
    close: () => client.close(),
  };
}

async function connectClient(): Promise<Session> {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(identity, {
    listChanged,
    versionNegotiation: { mode: modern ? "auto" : "legacy" },
  });
  await client.connect(
    "url" in to
      ? new StreamableHTTPClientTransport(new URL(to.url), { requestInit: { headers } })
      : new StdioClientTransport(child(to.command)),
  );
  return {
    revision: client.getNegotiatedProtocolVersion(),
    list: (signal) => client.listTools({}, { signal }),
    call: (call, signal) => client.callTool(call, { signal, onprogress }),
    close: () => client.close(),
  };
}

const session = await (library === "sdk" ? connectSDK() : connectClient());
process.on("SIGTERM", () => session.close().then(() => process.exit(0)));
console.error(`connected in ${session.revision}`);

let current = new AbortController();
for await (const line of createInterface({ input: process.stdin })) {
  const request: Request = JSON.parse(line);
  if (request.do === "cancel") {
    current.abort();
    continue;
  }
  current = new AbortController();
  const reply =
    request.do === "list"
      ? session.list(current.signal)
      : session.call({ name: request.name, arguments: request.arguments }, current.signal);
  reply.then(
    (result) => console.log("reply", JSON.stringify({ result })),
    (error) => console.log("reply", JSON.stringify({ thrown: `${error.code}: ${error}` })),
  );
}
await session.close();
