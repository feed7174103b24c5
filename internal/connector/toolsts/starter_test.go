package toolsts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"toolgate/internal/connector/toolsts"
	"toolgate/internal/testenv"
	"toolgate/internal/version"
)

// mistyped type-checks only if run's arguments are typed from the input.
const mistyped = `import { defineTool } from "toolgate";
// @ts-expect-error
defineTool({ name: "a", description: "", input: { n: "integer" }, run: ({ n }) => n.trim() });`

func starter(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	starterFiles, err := toolsts.Starter()
	must(t, err)
	for _, file := range starterFiles {
		must(t, file.Create(dir))
	}
	return dir
}

func run(t *testing.T, dir string, argv ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, output)
	}
}

func typecheck(t *testing.T, dir string, names ...string) {
	t.Helper()
	tsc := filepath.Join(testenv.NodeModule(t, "typescript"), "bin", "tsc")
	write(t, filepath.Join(dir, "mistyped.ts"), mistyped)
	run(t, dir, append([]string{testenv.Node(t), tsc, "--noEmit", "--strict", "mistyped.ts"}, names...)...)
}

func TestStarterRunsWithNothingInstalled(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := start(t, open(t, runtime, filepath.Join(starter(t), "tools.ts")))
		contains(t, s.call("current_time", `{"timezone":"Europe/Kyiv"}`), `{"now":"`)
	})
}

func TestStarterIsTypedWithNothingInstalled(t *testing.T) {
	t.Parallel()
	typecheck(t, starter(t), "tools.ts")
}

func TestPackedSDKInstallsWithItsTypes(t *testing.T) {
	t.Parallel()
	testenv.NodeModule(t, "typescript")
	npm, dir := testenv.Program(t, "npm"), t.TempDir()
	run(t, filepath.Join(testenv.Root(), "sdk", "typescript"), npm, "pack", "--pack-destination", dir)
	must(t, os.WriteFile(filepath.Join(dir, "package.json"), []byte(`{"type":"module"}`), 0o644))
	run(t, dir, npm, "install", "--offline", "--no-audit", "./toolgate-"+version.Number+".tgz")
	typecheck(t, dir)

	// A package of tools brings its own copy of the SDK.
	write(t, filepath.Join(dir, "node_modules", "shared", "index.mjs"), header+`export const shared = tool("shared")`)
	write(t, filepath.Join(dir, "tools.ts"), `export * from "shared/index.mjs"`)
	equal(t, start(t, open(t, testenv.Node(t), filepath.Join(dir, "tools.ts"))).call("shared", `{}`), `{}`)
}
