package testenv

import (
	"os/exec"
	"testing"
)

// Chromium returns the path of Chromium or Chrome, or ends the test as [Missing] does.
func Chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "chromium is not on the PATH: install it to test the console")
	return ""
}
