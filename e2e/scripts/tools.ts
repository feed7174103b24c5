// The tools under test. They note each run in a journal, so that a test need not take the gateway's word.
import { appendFileSync, existsSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { defineTool } from "toolgate";

const beside = (name: string) => join(import.meta.dirname, name);
const note = (entry: string) => appendFileSync(beside("journal"), `${entry}\n`);

writeFileSync(beside("tools.pid"), String(process.pid));

export const freeSlots = defineTool({
  name: "free_slots",
  description: "Free appointment times of one doctor on one day.",
  input: { doctor: "string", date: { type: "string", description: "YYYY-MM-DD" } },
  readOnly: true,
  run: ({ doctor }) => ({ doctor, slots: ["10:00", "11:30"] }),
});

export const book = defineTool({
  name: "book",
  description: "Changes data at once.",
  input: { id: "string" },
  run: ({ id }) => note(`ran ${id}`),
});

export const hold = defineTool({
  name: "hold",
  description: "Changes data, and returns when the test releases it.",
  input: { id: "string" },
  async run({ id }, { signal, progress }) {
    signal.addEventListener("abort", () => note(`aborted ${id}`));
    note(`ran ${id}`);
    progress(1, 2, `holding ${id}`);
    while (!existsSync(beside(`release-${id}`))) await pause(20, undefined, { signal });
    return `released ${id}`;
  },
});

export const whoami = defineTool({
  name: "whoami",
  description: "Tells who calls, and which copy of the tools answers.",
  readOnly: true,
  run: (_, { agent, conversation }) => ({
    agent,
    conversation,
    folder: import.meta.dirname,
    runtime: process.versions.bun ? "bun" : "node",
  }),
});

export const nextOrder = defineTool({
  name: "next_order",
  description: "Does sums with a number that no double can hold.",
  input: { order: "integer" },
  readOnly: true,
  run: ({ order }) => ({ order, type: typeof order, next: BigInt(order) + 1n }),
});

export const report = defineTool({
  name: "report",
  description: "Returns text of the given size.",
  input: { size: "integer" },
  readOnly: true,
  run: ({ size }) => "x".repeat(size),
});

export const chatter = defineTool({
  name: "chatter",
  description: "Prints where the protocol would be, with no line end.",
  run() {
    console.log('{"jsonrpc":"2.0","id":1,"result":{}}');
    process.stdout.write("half a line");
    writeSync(1, ", and more");
    return "said it";
  },
});

export const fail = defineTool({
  name: "fail",
  description: "Prints what is private, and throws.",
  run() {
    console.error(`connecting with ${process.env.DATABASE_PASSWORD}`);
    throw new Error("The schedule is locked.");
  },
});

export const crash = defineTool({
  name: "crash",
  description: "Ends the process in the middle of a call.",
  input: { id: "string" },
  run({ id }) {
    note(`ran ${id}`);
    writeSync(2, "last words of the tools\n");
    process.exit(7);
  },
});
