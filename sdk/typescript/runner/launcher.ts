// The process that owns stdin and stdout. It runs the user's code in a worker whose stdout is our stderr
// and whose stdin is empty, so nothing there, native code and child processes included, can touch the protocol.
import { fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Envelope } from "./channel.ts";

/** How long calls in flight get to finish once stdin has closed. */
const finishMs = 3000;
/** How long a worker that was told to stop gets before it is killed. */
const exitMs = 1000;

const worker = fork(fileURLToPath(new URL("worker.mjs", import.meta.url)), process.argv.slice(2), {
  stdio: ["ignore", 2, 2, "ipc"],
});

function send(envelope: Envelope): void {
  // Sending fails only if the worker has gone, and its exit tells that story.
  if (worker.connected) worker.send(envelope, () => {});
}

function stop(): void {
  if (worker.connected) worker.disconnect();
  setTimeout(() => worker.kill("SIGKILL"), exitMs);
}

process.stdin.setEncoding("utf8");
process.stdin.on("data", (text: string) => send({ toolgate: "text", text }));
process.stdin.on("end", () => {
  send({ toolgate: "end" });
  setTimeout(stop, finishMs);
});
process.stdout.on("error", stop);
process.on("SIGINT", stop);
process.on("SIGTERM", stop);

worker.on("message", (envelope: Envelope | null) => {
  if (envelope?.toolgate === "text") process.stdout.write(envelope.text);
  if (envelope?.toolgate === "end") stop();
});
worker.on("exit", (status, signal) => {
  if (signal) console.error(`toolgate: the tools' process was ended by ${signal}`);
  process.stdout.end(() => process.exit(status ?? 1));
});
