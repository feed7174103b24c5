// Package testenv finds the outside programs that some tests need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Program returns the path of a program, or ends the test as [Missing] does.
func Program(t testing.TB, name string) string {
	t.Helper()
	return find(t, name+" is not on the PATH", name)
}

// Chromium returns the path of Chromium or Chrome, or ends the test as [Missing] does.
func Chromium(t testing.TB) string {
	t.Helper()
	return find(t, "chromium is not on the PATH: install it to test the console", "chromium", "chromium-browser", "google-chrome")
}

// Node returns the path of Node.js, or ends the test as [Missing] does.
func Node(t testing.TB) string {
	t.Helper()
	return find(t, "node is not on the PATH: install Node.js 20 or newer, then run npm ci", "node")
}

// Bun returns the path of Bun, from the PATH or else from the repository's
// node_modules, or ends the test as [Missing] does.
func Bun(t testing.TB) string {
	t.Helper()
	return find(t, "bun is not installed: run npm ci", "bun", filepath.Join(Root(), "node_modules", ".bin", "bun"))
}

// NodeModule returns the folder of a package that the repository's
// package.json names, or ends the test as [Missing] does.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Root(), "node_modules", name)
	if _, err := os.Stat(dir); err != nil {
		Missing(t, name+" is not installed: run npm ci")
	}
	return dir
}

// Root returns the repository's folder, whatever the test's working folder is.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Python returns the path of a Python that has the packages of
// examples/python, or ends the test as [Missing] does.
func Python(t testing.TB) string {
	t.Helper()
	environment := filepath.Join(Root(), ".venv")
	if _, err := os.Stat(filepath.Join(environment, "installed")); err != nil {
		Missing(t, "the Python clients are not installed: with Python 3.11 or newer, run make python")
	}
	return filepath.Join(environment, "bin", "python")
}

// find returns the path of the first of the programs that is there.
func find(t testing.TB, advice string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, advice)
	return ""
}

// Missing skips a test that lacks something, and says what. In CI, where
// everything is installed, it fails the test.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip("skipped: " + what)
}
