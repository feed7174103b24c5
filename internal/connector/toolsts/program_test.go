package toolsts_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"toolgate/internal/connector/toolsts"
	"toolgate/internal/testenv"
)

func TestWatchKeepsTheLatestGoodBuild(t *testing.T) {
	t.Parallel()
	entry := project(t, files{
		"tools.ts": header + `import { word } from "./word"; export default tool("say", {}, () => word)`,
		"word.ts":  `export const word = "one"`,
	})
	program := open(t, testenv.Node(t), entry)
	edit := func(name, text string) { write(t, filepath.Join(filepath.Dir(entry), name), text) }
	say := func() string { return start(t, program).call("say", `{}`) }

	edit("word.ts", `export const word = "before watching"`)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	changes := make(chan error, 16)
	go func() {
		defer close(changes)
		if err := program.Watch(ctx, func(err error) { changes <- err }); err != nil {
			t.Error(err)
		}
	}()
	defer func() {
		cancel()
		for err := range changes {
			t.Errorf("a change was reported twice: %v", err)
		}
	}()

	must(t, <-changes)
	equal(t, say(), "before watching")
	edit("word.ts", `export const word = import.meta.url +`)
	contains(t, <-changes, "word.ts:1:")
	equal(t, say(), "before watching")
	edit("word.ts", `export { word } from "./later"`)
	contains(t, <-changes, `Could not resolve "./later"`)
	edit("later.ts", `export const word = __dirname && "two"`)
	must(t, <-changes)
	edit("later.ts", `export const word = __dirname && "three"`)
	must(t, <-changes)
	equal(t, say(), "three")
}

func TestTemporaryFolderIsSweptRestoredAndLeftClean(t *testing.T) {
	node, entry, temp := testenv.Node(t), project(t, files{"tools.ts": header + `export default tool("echo")`}), t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)

	first := open(t, node, entry)
	inUse := filepath.Dir(first.Command()[1])
	// A killed connector leaves the same files, with nobody holding the lock.
	must(t, os.CopyFS(inUse+"-killed", os.DirFS(inUse)))
	second := open(t, node, entry)
	equal(t, count(t, temp), 2)
	equal(t, filepath.Dir(first.Command()[1]), inUse)

	must(t, os.Remove(first.Command()[1]))
	s := start(t, first)
	equal(t, s.call("echo", `{}`), `{}`)
	s.finish()

	must(t, first.Close())
	must(t, second.Close())
	equal(t, count(t, temp), 0)
}

func TestRuntimeIsChosenOrTheErrorSaysWhatToInstall(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in runtimes are shell scripts")
	}
	entry, bin := project(t, files{"tools.ts": ""}), t.TempDir()
	t.Setenv("PATH", bin)
	installed := func(name, version string) {
		must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho "+version), 0o755))
	}
	refusal := func(choice string) error {
		_, err := toolsts.Open(entry, toolsts.Options{Runtime: choice})
		return err
	}

	contains(t, refusal(""), "node is not on the PATH", "Install Node.js 20 or newer")
	installed("node", "v18.19.0")
	installed("bun", "1.1.0")
	installed("deno", "deno 2.0.0")
	contains(t, refusal(""), "Node.js 18.19.0, which is too old", "Bun 1.1.0, which is too old")
	contains(t, refusal("deno"), "neither Node.js nor Bun")

	installed("bun", "1.10.0")
	equal(t, filepath.Base(open(t, "", entry).Command()[0]), "bun")
	contains(t, refusal("node"), "too old")
	installed("node", "v20.0.0")
	equal(t, filepath.Base(open(t, "", entry).Command()[0]), "node")
}
