package catalog_test

import (
	"errors"
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	m.Run()
}

// awkward are pieces of names that collide once they are joined, cleaned or cut.
var awkward = []string{"a", "A", "_", "__", ".", "/", " ", "1", "-", "flow", "toolgate", "Ост", "Ost", "ь", "ї", "🙂", "of_a_rather_long_name_"}

func TestFunctionNamesAreLegalDistinctAndKept(t *testing.T) {
	db, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "names.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	undo := errors.New("undo")
	rapid.Check(t, func(r *rapid.T) {
		if err := db.Write(t.Context(), func(tx *store.Tx) error { checkNaming(r, tx); return undo }); !errors.Is(err, undo) {
			r.Fatal(err)
		}
	})
}

func checkNaming(r *rapid.T, tx *store.Tx) {
	must := func(err error) {
		if err != nil {
			r.Fatal(err)
		}
	}
	maxLength := rapid.IntRange(16, 64).Draw(r, "length")
	must(tx.PutSettings(config.Settings{Limits: config.Limits{FunctionNameLength: maxLength}}))
	servers := []string{"a", "b"}
	for _, server := range servers {
		prefix := rapid.SampledFrom([]string{"", "a", "a_", "a__a", "1c", "flow_", strings.Repeat("long", 10)}).Draw(r, "prefix")
		must(tx.PutServer(server, config.Server{Prefix: &prefix}))
	}

	legal := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkward), 1, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	owners, functions := map[string]tool.Ref{}, map[tool.Ref]string{}
	for range 3 {
		server := rapid.SampledFrom(servers).Draw(r, "server")
		var listed []store.Tool
		for _, name := range rapid.SliceOfNDistinct(name, 0, 6, rapid.ID).Draw(r, "names") {
			listed = append(listed, store.Tool{Name: name, Definition: "{}"})
		}
		must(tx.PutTools(server, listed))
		must(catalog.NameFunctions(tx))
		named, err := tx.Tools(server)
		must(err)
		for _, t := range named {
			ref := tool.Ref{Server: server, Name: t.Name}
			if !legal.MatchString(t.Function) || len(t.Function) > maxLength || config.Reserved(t.Function) {
				r.Fatalf("%s has the illegal name %q", ref, t.Function)
			}
			if owner, taken := owners[t.Function]; taken && owner != ref {
				r.Fatalf("%q went from %s to %s", t.Function, owner, ref)
			}
			if before, had := functions[ref]; had && before != t.Function {
				r.Fatalf("%s went from %q to %q", ref, before, t.Function)
			}
			owners[t.Function], functions[ref] = ref, t.Function
		}
	}
}
