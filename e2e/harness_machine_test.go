//go:build unix

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"toolgate/internal/testenv"
)

// A machine is a home folder and an environment of its own, with toolgate on
// the PATH. Nothing of the developer's settings reaches it.
type machine struct {
	t        *testing.T
	home     string
	toolgate string
	env      []string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	toolgate, err := binary()
	check(t, err)
	m := &machine{t: t, home: t.TempDir(), toolgate: toolgate}
	m.env = []string{
		"PATH=" + filepath.Dir(toolgate) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + m.home,
		"TMPDIR=" + m.home,
		"GORACE=atexit_sleep_ms=0 log_path=" + m.path("race"),
	}
	t.Cleanup(func() {
		reports, _ := filepath.Glob(m.path("race.*"))
		for _, report := range reports {
			t.Error(readFile(t, report))
		}
	})
	return m
}

// with returns the same machine with more variables, each as NAME=value.
func (m *machine) with(variables ...string) *machine {
	wider := *m
	wider.env = slices.Concat(m.env, variables)
	return &wider
}

// withOnly returns the same machine with toolgate and one other program on its PATH.
func (m *machine) withOnly(program string) *machine {
	m.t.Helper()
	folder := m.t.TempDir()
	for _, path := range []string{m.toolgate, program} {
		check(m.t, os.Symlink(path, filepath.Join(folder, filepath.Base(path))))
	}
	return m.with("PATH=" + folder)
}

// in returns the same machine for use in a subtest.
func (m *machine) in(t *testing.T) *machine {
	inner := *m
	inner.t = t
	return &inner
}

func (m *machine) path(name string) string { return filepath.Join(m.home, name) }

// write replaces a file in one step, so that no reader meets half of it.
func (m *machine) write(name, text string) {
	m.t.Helper()
	check(m.t, os.WriteFile(m.path(name+".new"), []byte(text), 0o600))
	check(m.t, os.Rename(m.path(name+".new"), m.path(name)))
}

func (m *machine) read(name string) string {
	m.t.Helper()
	return readFile(m.t, m.path(name))
}

// install stands in for npm install, by linking the repository's packages.
func (m *machine) install(packages ...string) {
	m.t.Helper()
	for _, name := range packages {
		testenv.NodeModule(m.t, name)
	}
	check(m.t, os.Symlink(inRepository("node_modules"), m.path("node_modules")))
}

// script returns the command that runs one of scripts/ on Node.
func (m *machine) script(name string) []string {
	m.t.Helper()
	compiled := api.Transform(readFile(m.t, filepath.Join("scripts", name+".ts")), api.TransformOptions{Loader: api.LoaderTS})
	equal(m.t, "compile errors", len(compiled.Errors), 0)
	m.write(name+".mjs", string(compiled.Code))
	return []string{testenv.Node(m.t), m.path(name + ".mjs")}
}

func (m *machine) command(words ...string) *exec.Cmd {
	// The test's context would kill it before the cleanup can stop it gently.
	cmd := exec.CommandContext(context.Background(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = m.home, m.env
	return cmd
}

// start runs toolgate until it is stopped or the test ends.
func (m *machine) start(args ...string) *process {
	m.t.Helper()
	return startProcess(m.t, m.command(append([]string{m.toolgate}, args...)...))
}

// run runs a toolgate command that must succeed, and returns its stdout.
func (m *machine) run(args ...string) string {
	m.t.Helper()
	p := m.start(args...)
	p.exits(0)
	return p.stdout.String()
}

// paste runs a line as a user would, in a shell.
func (m *machine) paste(line string) *process {
	m.t.Helper()
	return startProcess(m.t, m.command("sh", "-c", "exec /usr/bin/env "+strings.TrimSpace(line)))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}
