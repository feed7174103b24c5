package toolsts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate/internal/connector/toolsts"
	"toolgate/internal/testenv"
)

func TestPackagesLoadWhereTheyLieAndInOrder(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := start(t, open(t, runtime, project(t, files{
			"node_modules/modern/package.json": `{"type":"module","exports":{"import":"./main.js"}}`,
			"node_modules/modern/main.js":      `export const seen = await Promise.resolve(process.env.SET_FIRST);`,
			"node_modules/classic/index.js": `module.exports = Object.assign(() => "called", {
				own: require("fs").readFileSync(__dirname + "/data.txt", "utf8") });`,
			"node_modules/classic/data.txt":  "own file",
			"node_modules/compiled/index.js": `Object.defineProperty(exports, "__esModule", { value: true }); exports.default = "default";`,
			"node_modules/lazy/index.js":     `exports.word = "lazy";`,
			"env.ts":                         `process.env.SET_FIRST = "in order";`,
			"old.cjs":                        `try { require("absent") } catch {} exports.old = require("classic").own + require("path").extname("a.b");`,
			"data.json":                      `{"n": 5}`,
			"tools.ts": header + `import "./env.js"; import { seen } from "modern"; import classic, { own } from "classic";
				import compiled from "compiled"; import { old } from "./old.cjs"; import data from "./data.json";
				const { word } = await import("lazy");
				export default tool("all", {}, () => [seen, classic(), own, compiled, old, data.n, word, /^ї$/.test("ї")].join());`,
		})))
		equal(t, s.call("all", `{}`), "in order,called,own file,default,own file.b,5,lazy,true")
	})
}

func TestEachFileKnowsItsOwnPlace(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		entry := project(t, files{
			"node_modules/classic/index.js": `exports.word = "required";`,
			"lib/old.cjs":                   `exports.old = __filename;`,
			"lib/types.ts":                  `export interface Row {}`,
			"lib/own.ts": `import { fileURLToPath } from "node:url"; export { Row } from "./types";
				const __filename = fileURLToPath(import.meta.url); export const own = __filename;`,
			"tools.ts": header + `import { createRequire } from "node:module";
				import { own } from "./lib/own"; import { old } from "./lib/old.cjs";
				const require = createRequire(import.meta.url), { dirname } = import.meta;
				export default tool("where", {}, () => [__dirname, dirname, own, old, require("classic").word].join("|"));`,
		})
		dir := filepath.Dir(entry)
		want := []string{dir, dir, filepath.Join(dir, "lib", "own.ts"), filepath.Join(dir, "lib", "old.cjs"), "required"}
		equal(t, start(t, open(t, runtime, entry)).call("where", `{}`), strings.Join(want, "|"))
	})
}

func TestReadOnlyProjectRunsAndStaysAsItWas(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		entry := project(t, files{"tools.ts": "\uFEFF" + header + "\r\nexport default tool('lines', {}, () => `a\r\nb`);\r\n"})
		dir := filepath.Dir(entry)
		must(t, os.Chmod(dir, 0o555))
		t.Cleanup(func() { must(t, os.Chmod(dir, 0o755)) })
		equal(t, start(t, open(t, runtime, entry)).call("lines", `{}`), "a\nb")
		equal(t, count(t, dir), 1)
	})
}

func TestBunsModulesNeedBun(t *testing.T) {
	t.Parallel()
	entry := project(t, files{"tools.ts": header + `
import { Database } from "bun:sqlite";
export default tool("sum", {}, () => new Database().query("SELECT 1 + 1 AS n").get());`})
	equal(t, start(t, open(t, testenv.Bun(t), entry)).call("sum", `{}`), `{"n":2}`)
	_, err := toolsts.Open(entry, toolsts.Options{Runtime: testenv.Node(t)})
	contains(t, err, entry+":2:26: ", "exists only in Bun")
}

func TestCompileErrorsPointAtTheUsersLine(t *testing.T) {
	t.Parallel()
	options := toolsts.Options{Runtime: testenv.Node(t)}
	for source, want := range map[string]string{
		"\uFEFFconst імя = ;":                                    `lib.ts:1:13: Unexpected ";"`,
		"// import.meta\r\n\r\nconst = 1":                        "lib.ts:3:7: ",
		"type A = 1;\n\nconsole.log(__dirname);\nimport 'pg-x';": `lib.ts:4:8: Could not resolve "pg-x". If it is a package, run 'npm install'`,
		"import { defineTol } from 'toolgate'; defineTol()":      "lib.ts:1:10: No matching export",
	} {
		_, err := toolsts.Open(project(t, files{"tools.ts": `import "./lib"`, "lib.ts": source}), options)
		contains(t, err, want)
	}
	_, err := toolsts.Open(filepath.Join(t.TempDir(), "tools.ts"), options)
	contains(t, err, "does not exist", "toolgate init")
	_, err = toolsts.Open(t.TempDir(), options)
	contains(t, err, "is a folder")
}

func count(t *testing.T, dir string) int {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	return len(entries)
}
