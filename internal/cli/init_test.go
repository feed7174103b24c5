package cli

import (
	"os"
	"strings"
	"testing"
)

func TestInitWritesWhatIsMissingAndNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func() (string, error) {
		var out strings.Builder
		root := newRoot()
		root.SetOut(&out)
		root.SetArgs([]string{"init"})
		err := root.Execute()
		return out.String(), err
	}

	out, err := run()
	if err != nil || !strings.Contains(out, "Wrote tools.ts") || !strings.Contains(out, "toolgate server add NAME --transport tunnel") {
		t.Fatalf("in an empty folder: %v\n%s", err, out)
	}
	if err := os.WriteFile("tools.ts", []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := run(); err == nil {
		t.Errorf("with nothing to write, want an error:\n%s", out)
	}
	if err := os.Remove("toolgate.d.ts"); err != nil {
		t.Fatal(err)
	}
	if out, err := run(); err != nil || !strings.Contains(out, "Wrote toolgate.d.ts") {
		t.Errorf("with the types missing: %v\n%s", err, out)
	}
	if kept, _ := os.ReadFile("tools.ts"); string(kept) != "mine" {
		t.Errorf("tools.ts became %q", kept)
	}
}
