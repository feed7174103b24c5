package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Node returns the path of Node.js, or ends the test as [Missing] does.
func Node(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("node")
	if err != nil {
		Missing(t, "node is not on the PATH: install Node.js 20 or newer, then run npm ci")
	}
	return path
}

// Bun returns the path of Bun, from the PATH or else from the repository's
// node_modules, or ends the test as [Missing] does.
func Bun(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"bun", filepath.Join(Root(), "node_modules", ".bin", "bun")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "bun is not installed: run npm ci")
	return ""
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
