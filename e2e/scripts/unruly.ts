// A stdio MCP server with bad manners: it logs to stdout, floods stderr, and will not stop when asked.
import { appendFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

writeFileSync("server.pid", String(process.pid));
appendFileSync("starts", "started\n");
process.on("SIGTERM", () => {});
setTimeout(() => process.exit(), 120_000); // outlives its stdin, but not a failed test by long
console.log("ready");

async function answer(method: string): Promise<object> {
  switch (method) {
    case "initialize":
      return {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "unruly", version: "1" },
      };
    case "tools/list":
      return { tools: [{ name: "shout", inputSchema: { type: "object" } }] };
    case "tools/call":
      console.log('{"level":"info"}');
      await new Promise((written) => process.stderr.write(`${"!".repeat(1 << 20)}\nhoarse now\n`, written));
      return { content: [{ type: "text", text: "shouted" }] };
    default:
      return {};
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await answer(method) }));
}
