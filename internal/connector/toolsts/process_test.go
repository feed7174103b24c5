package toolsts_test

import (
	"io"
	"strings"
	"testing"

	"toolgate/internal/testenv"
)

func TestPrintingNeverReachesTheProtocol(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `import { readFileSync, writeSync } from "node:fs";
			import { execFileSync } from "node:child_process";
			console.log("at-load");
			process.send?.("ready");
			export default tool("noisy", {}, () => {
				process.stdout.write("no-newline");
				writeSync(1, "raw-descriptor");
				execFileSync(process.execPath, ["-e", "console.log('from-child')"], { stdio: "inherit" });
				console.log("x".repeat(1 << 20));
				return "stdin has " + readFileSync(0).length;
			})`)
		equal(t, s.call("noisy", `{}`), "stdin has 0")
		_, log := s.finish()
		contains(t, strings.ReplaceAll(log, "xx", ""), "at-load", "no-newline", "raw-descriptor", "from-child")
	})
}

func TestStrayErrorsAreLoggedAndServingGoesOn(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `export default tool("stray", {}, () => new Promise((resolve) => {
			Promise.reject(new Error("unawaited"));
			setTimeout(() => { setTimeout(resolve, 0, "alive"); throw new Error("in a timer") });
		}))`)
		equal(t, s.call("stray", `{}`), "alive")
		equal(t, s.call("stray", `{}`), "alive")
		status, log := s.finish()
		equal(t, status, 0)
		contains(t, log, "unawaited", "tools.ts:2:", "in a timer", "tools.ts:3:")
	})
}

func TestStackNamesTheUsersLinesAndStaysInTheLog(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		entry := project(t, files{
			"tools.ts":  header + "\nimport { fail } from './lib/db';\nexport default tool('fail', {}, () => { fail() })",
			"lib/db.ts": "\uFEFFtype Row = {};\r\nconst here = import.meta.url;\r\n\r\nexport function fail() {\r\n  throw new Error('Нет связи', { cause: here.length });\r\n}",
		})
		s := start(t, open(t, runtime, entry))
		equal(t, s.call("fail", `{}`), "error: Нет связи")
		_, log := s.finish()
		contains(t, log, "Error: Нет связи", "db.ts:5:", entry+":3:", "caused by")
		if strings.Contains(log, ".mjs") {
			t.Errorf("the stack names our files:\n%s", log)
		}
	})
}

func TestClosingStdinAnswersWhatWasAskedAndExits(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `setInterval(() => {}, 1000);
			export default tool("long", {}, () => new Promise((resolve) => setTimeout(resolve, 20, "x".repeat(1 << 20))))`)
		_, err := io.WriteString(s.stdin, callOf(1, "long", `{}`))
		must(t, err)
		must(t, s.stdin.Close())
		equal(t, len(s.text()), 1<<20)
		status, _ := s.finish()
		equal(t, status, 0)
	})
}

func TestEndlessLoopDoesNotOutliveStdin(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		t.Parallel() // it waits out the time to finish
		s := serve(t, runtime, `export default tool("stuck", {}, () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0))`)
		s.ask(request(1, "tools/list", `{}`))
		s.send(callOf(2, "stuck", `{}`))
		_, log := s.finish()
		contains(t, log, "ended by SIGKILL")
	})
}

func TestKillingTheCommandEndsTheUsersCode(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `setInterval(() => {}, 1000);
			process.on("exit", () => console.error("the worker left"));
			export default tool("echo")`)
		s.call("echo", `{}`)
		must(t, s.cmd.Process.Kill())
		_, log := s.finish()
		contains(t, log, "the worker left")
	})
}

func TestFileThatCannotBeServedExitsWithTheReason(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		for source, want := range map[string][]string{
			"export const n = 1":                                {"exports no tools"},
			"export const a = tool('same'), b = tool('same')":   {`two tools are named "same": export a and export b`},
			"setInterval(() => {}, 9);\n\nthrow Error('No DB')": {"failed to load: Error: No DB", "tools.ts:3:"},
		} {
			status, log := serve(t, runtime, source).finish()
			equal(t, status, 1)
			contains(t, log, want...)
		}
	})
}

func TestErrorPrintedByAToolNamesTheUsersLineOnNode(t *testing.T) {
	t.Parallel()
	_, log := serve(t, testenv.Node(t), "\n\nconsole.error(new Error('own')); export default tool('echo')").finish()
	contains(t, log, "tools.ts:3:")
}
