package toolsts

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	// versionWait stops a program that is not a runtime from hanging the start.
	versionWait = 20 * time.Second

	installAdvice = "Install Node.js 20 or newer (https://nodejs.org), or Bun 1.3 or newer (https://bun.sh)"
)

// A runtime is an installed Node or Bun that is new enough.
type runtime struct {
	path  string
	isBun bool
}

func (r runtime) command(args ...string) []string {
	if r.isBun {
		// Bun would otherwise download a package that it cannot find.
		return append([]string{r.path, "--no-install"}, args...)
	}
	return append([]string{r.path}, args...)
}

// Installed returns the path of the Node or Bun that [Open] would choose, given
// [Options.Runtime]. Its error says what to install.
func Installed(choice string) (string, error) {
	found, err := findRuntime(choice)
	return found.path, err
}

func findRuntime(choice string) (runtime, error) {
	candidates := []string{choice}
	if choice == "" {
		candidates = []string{"node", "bun"}
	}
	var reasons []string
	for _, name := range candidates {
		found, err := probeRuntime(name)
		if err == nil {
			return found, nil
		}
		reasons = append(reasons, err.Error())
	}
	return runtime{}, fmt.Errorf("nothing can run the tools: %s. %s", strings.Join(reasons, ", and "), installAdvice)
}

func probeRuntime(name string) (runtime, error) {
	path, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrNotFound) {
		return runtime{}, fmt.Errorf("%s is not on the PATH", name)
	} else if err != nil {
		return runtime{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), versionWait)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return runtime{}, fmt.Errorf("%s --version failed: %w", path, err)
	}

	// Node answers v20.11.0, and Bun 1.3.0.
	number, isNode := strings.CutPrefix(strings.TrimSpace(string(output)), "v")
	var major, minor int
	if _, err := fmt.Sscanf(number, "%d.%d", &major, &minor); err != nil {
		return runtime{}, fmt.Errorf("%s is neither Node.js nor Bun", path)
	}
	product, oldest := "Bun", []int{1, 3}
	if isNode {
		product, oldest = "Node.js", []int{20, 0}
	}
	if slices.Compare([]int{major, minor}, oldest) < 0 {
		return runtime{}, fmt.Errorf("%s is %s %s, which is too old", path, product, number)
	}
	return runtime{path: path, isBun: !isNode}, nil
}
