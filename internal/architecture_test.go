// Package internal_test holds the rules of the house: what may import what.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages of the binary from the top down. Each may import
// those on later lines only. Names leave out toolgate/ and internal/.
var layers = [][]string{
	{"cmd/toolgate"},
	{"cli"},
	{"demo", "service", "doctor", "certificate"},
	{"app"},
	{"backup"},
	{"datafolder"},
	{"door/mcp", "door/api", "door/openai", "door/console", "door/download", "door/telegram", "door/adminmcp"},
	{"door/console/webcall"}, // a chat by voice
	{"door/console/flow", "door/console/knowledge", "door/console/phone", "door/console/shelves", "door/console/channel"}, // tabs of the agents' screen
	{"door/console/approver"},  // the approvals screen, in Telegram
	{"door/console/chat"},      // shows an approval in place
	{"door/console/approvals"}, // a drafted rule is tried and edited on the agents' screen
	{"door/console/signin", "door/console/tools", "door/console/agents", "door/console/calls", "door/console/settings", "door/console/manual"},
	{"door/console/models"}, // its form is also shown where a chat lacks a model
	{"door/console/ui", "door/console/schemaform", "door/console/toolform"},
	{"door/console/words"},
	{"door"},
	{"admin"},
	{"voice"},
	{"chat"},
	{"gate"},
	{"telemetry"},
	{"call"},
	{"account", "conversation", "notify"},
	{"catalog"},
	{"source/mcp", "source/httpapi", "source/onec", "source/robot", "source/builtin"},
	{"source/httpcall"},
	{"knowledge", "telegram", "oauth"},
	{"connector/bridge", "connector/forward", "connector/toolsts"},
	{"connector/stdio"},
	{"connector/process"},
	{"tunnel", "mcpserve"},
	{"replica"},
	{"store"},
	{"openapi", "lint", "mcpjson"},
	{"httptool"},
	{"llm"},
	{"policy", "function"},
	{"schema", "mcpwire", "secret"},
	{"inbound", "outbound", "paste"},
	{"docs", "config"},
	{"release"},
	{"clock", "fault", "rawjson", "version", "garbage", "sdk/typescript"},
	{"tool"},
}

// scaffolding is the folders that serve tests and benchmarks alone.
var scaffolding = []string{"bench", "conformance", "e2e", "llmtest", "mcptest", "oauthtest", "onectest", "robottest", "store/storetest", "telegramtest", "testenv", "tools"}

// testLibraries are for tests and scaffolding.
var testLibraries = []string{
	"testing",
	"net/http/httptest",
	"github.com/google/go-cmp",
	"github.com/rogpeppe/go-internal/testscript",
	"github.com/standard-webhooks/standard-webhooks",
	"go.uber.org/goleak",
	"pgregory.net/rapid",
}

func TestEveryPackageHasALayer(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(readProduct(t))) {
		if layerOf(name) < 0 {
			t.Errorf("%s is in neither layers nor scaffolding; give it its place there", name)
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	readProduct(t).forbid(t, "imports point down the layers only", func(from, to string) bool {
		return layerOf(to) >= 0 && layerOf(to) <= layerOf(from)
	})
}

func TestImportsPointDownTheDocsTable(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `.*?\\|").FindAllString(string(page), -1)
	rowOf := func(name string) int {
		row := slices.IndexFunc(rows, func(cell string) bool { return strings.Contains(cell, "`"+name+"`") })
		for folder := name; row < 0 && folder != "."; folder = path.Dir(folder) {
			row = slices.IndexFunc(rows, func(cell string) bool { return strings.Contains(cell, "`"+folder+"/…`") })
		}
		return row
	}
	product := readProduct(t)
	for name := range product {
		if rowOf(name) < 0 && !within(name, "cmd", "docs", "sdk") {
			t.Errorf("%s has no row in docs/architecture.md", name)
		}
	}
	product.forbid(t, "docs/architecture.md has them the other way round", func(from, to string) bool {
		return rowOf(to) >= 0 && rowOf(to) < rowOf(from)
	})
}

func TestDoorsDoNotImportEachOther(t *testing.T) {
	readProduct(t).forbid(t, "what doors share belongs in door", func(from, to string) bool {
		return within(from, "door") && strings.HasPrefix(to, "door/") && !(within(from, "door/console") && within(to, "door/console"))
	})
}

func TestOnlyAppImportsSources(t *testing.T) {
	readProduct(t).forbid(t, "app chooses the sources, and the rest see a tool.Source", func(from, to string) bool {
		return from != "app" && !within(from, "source") && within(to, "source")
	})
}

func TestToolImportsNothingOfOurs(t *testing.T) {
	product := readProduct(t)
	product.forbid(t, "tool holds the nouns that everything else shares", func(from, to string) bool {
		_, ours := product[to]
		return from == "tool" && ours
	})
}

func TestPolicyKnowsNoTransportOrDatabase(t *testing.T) {
	readProduct(t).forbid(t, "policy decides from its arguments alone", func(from, to string) bool {
		return from == "policy" && within(to, "net/http", "database/sql")
	})
}

func TestOnlyStoreSpeaksSQL(t *testing.T) {
	readProduct(t).forbid(t, "all SQL belongs in store", func(from, to string) bool {
		return from != "store" && within(to, "database/sql", "github.com/jackc/pgx", "modernc.org/sqlite")
	})
}

func TestGatewayNeverStartsAProcess(t *testing.T) {
	product := readProduct(t)
	gateway := product.reachedFrom("app")
	product.forbid(t, "only a connector starts processes, and service the system's own tools", func(from, to string) bool {
		return to == "os/exec" && (gateway[from] || !within(from, "connector", "service"))
	})
}

func TestTestCodeStaysOutOfTheBinary(t *testing.T) {
	readProduct(t).forbid(t, "only tests may", func(_, to string) bool {
		return within(to, scaffolding...) || within(to, testLibraries...)
	})
}

// A graph holds what each package imports, on any system, outside its tests.
type graph map[string][]string

// readProduct returns every package but the scaffolding. It reads the files
// itself: go list sees one system at a time, and the test cache would not
// notice a change in what another process had read.
func readProduct(t *testing.T) graph {
	t.Helper()
	product, root := graph{}, os.DirFS("..")
	err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != "." && (hiddenFromGo(entry.Name()) || within(shortName(file), scaffolding...)):
			return fs.SkipDir
		case path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join("..", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		name := shortName(path.Dir(file))
		imports := product[name]
		for _, spec := range parsed.Imports {
			imports = append(imports, shortName(strings.Trim(spec.Path.Value, `"`)))
		}
		slices.Sort(imports)
		product[name] = slices.Compact(imports)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if !product.reachedFrom("cmd/toolgate")["tool"] {
		t.Fatal("no imports lead from cmd/toolgate to tool, so the tree was misread")
	}
	return product
}

func (g graph) forbid(t *testing.T, rule string, breaks func(from, to string) bool) {
	t.Helper()
	for _, from := range slices.Sorted(maps.Keys(g)) {
		for _, to := range g[from] {
			if breaks(from, to) {
				t.Errorf("%s imports %s, but %s", from, to, rule)
			}
		}
	}
}

func (g graph) reachedFrom(start string) map[string]bool {
	reached := map[string]bool{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !reached[name] {
			reached[name] = true
			queue = append(queue, g[name]...)
		}
	}
	return reached
}

// layerOf returns -1 for a package that has no layer.
func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
}

// within reports whether name is one of the folders, or lies below one.
func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

func shortName(importPath string) string {
	return strings.TrimPrefix(strings.TrimPrefix(importPath, "toolgate/"), "internal/")
}

func hiddenFromGo(folder string) bool {
	return folder == "node_modules" || folder == "testdata" || folder[0] == '.' || folder[0] == '_'
}
