// Package toolsts turns a user's tools.ts into a command that serves it as an
// MCP server on stdin and stdout. It compiles the file and finds Node or Bun;
// running the command is up to the caller.
package toolsts

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"toolgate/internal/version"
)

// The runner knows these names too.
const (
	launcherFile = "launcher.mjs"
	bundleFile   = "tools.mjs"
)

// Options say how to run a program.
type Options struct {
	// Runtime is "node", "bun", or the path of either. Empty means Node if it
	// is new enough, and else Bun.
	Runtime string
	// AwaitFix opens a file that does not compile too, for [Program.Watch] to
	// report and rebuild. See [Program.Built].
	AwaitFix bool
}

// A Program is a compiled tools.ts. It is safe for concurrent use.
type Program struct {
	compiler compiler
	runner   map[string][]byte

	mu     sync.Mutex
	bundle []byte
	dir    *workDir // nil once closed
}

// Open compiles the file at path. An error in the user's code comes with its
// file, line and column. Nothing is written beside the file.
func Open(path string, options Options) (*Program, error) {
	entry, err := findEntry(path)
	if err != nil {
		return nil, err
	}
	runtime, err := findRuntime(options.Runtime)
	if err != nil {
		return nil, err
	}
	p := &Program{compiler: compiler{entry: entry, runtime: runtime}}
	if p.bundle, err = p.compiler.compile(); err != nil && !options.AwaitFix {
		return nil, err
	}
	if p.runner, err = compileRunner(); err != nil {
		return nil, err
	}
	sweepWorkDirs()
	if p.dir, err = newWorkDir(p.filesLocked()); err != nil {
		return nil, err
	}
	return p, nil
}

// Built reports whether there has been a good build, which Command needs.
func (p *Program) Built() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bundle != nil
}

// Command returns the argv of the latest good build, or nil after Close. Ask
// again before each start. The process exits when its stdin closes, and writes
// only MCP to its stdout.
func (p *Program) Command() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.dir == nil {
		return nil
	}
	// If this fails, the command will fail on the missing file and name it.
	_ = p.restoreLocked()
	return p.compiler.runtime.command(p.dir.file(launcherFile), p.dir.file(bundleFile), version.Number)
}

// Close removes the build. Stop the command first.
func (p *Program) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.dir == nil {
		return nil
	}
	dir := p.dir
	p.dir = nil
	return dir.remove()
}

// restoreLocked writes the build anew if any of it is gone. Systems clear old
// temporary files, and a connector runs for months.
func (p *Program) restoreLocked() error {
	files := p.filesLocked()
	if p.dir.holds(files) {
		return nil
	}
	dir, err := newWorkDir(files)
	if err != nil {
		return err
	}
	_ = p.dir.remove() // the system has begun this and will finish it
	p.dir = dir
	return nil
}

func (p *Program) filesLocked() map[string][]byte {
	files := maps.Clone(p.runner)
	files[bundleFile] = p.bundle
	return files
}

func findEntry(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist. Check the path, or run 'toolgate init' to write a tools.ts", path)
	case err != nil:
		return "", fmt.Errorf("open the tools: %w", err)
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder. Name the file, such as %s", path, filepath.Join(path, "tools.ts"))
	}
	return filepath.Abs(path)
}
