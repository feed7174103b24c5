package toolsts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	workDirPrefix = "toolgate-tools-"
	lockFile      = "lock"
)

// A workDir is a private temporary folder for one program's build. Its owner
// holds a lock in it, so that the folder of a killed owner can be told from one
// in use.
type workDir struct {
	path string
	lock *flock.Flock
}

func newWorkDir(files map[string][]byte) (*workDir, error) {
	path, err := os.MkdirTemp("", workDirPrefix)
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder for the compiled tools: %w", err)
	}
	dir := &workDir{path: path, lock: flock.New(filepath.Join(path, lockFile))}
	if err := dir.lock.Lock(); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), dir.remove())
	}
	for name, contents := range files {
		if err := dir.write(name, contents); err != nil {
			return nil, errors.Join(err, dir.remove())
		}
	}
	return dir, nil
}

func (d *workDir) file(name string) string { return filepath.Join(d.path, name) }

// write replaces a file in one step, so a starting process never reads half.
func (d *workDir) write(name string, contents []byte) error {
	draft := d.file(name + ".new")
	err := os.WriteFile(draft, contents, 0o600)
	if err == nil {
		err = os.Rename(draft, d.file(name))
	}
	if err != nil {
		return fmt.Errorf("save the compiled tools: %w", err)
	}
	return nil
}

// holds reports whether the folder is still ours and still has the files.
func (d *workDir) holds(files map[string][]byte) bool {
	// Once the folder has been cleared, anyone may make another of its name.
	held, heldErr := d.lock.Stat()
	found, foundErr := os.Stat(d.file(lockFile))
	if heldErr != nil || foundErr != nil || !os.SameFile(held, found) {
		return false
	}
	for name := range files {
		if _, err := os.Stat(d.file(name)); err != nil {
			return false
		}
	}
	return true
}

func (d *workDir) remove() error {
	return errors.Join(d.lock.Close(), os.RemoveAll(d.path))
}

// sweepWorkDirs removes what killed connectors left behind, as far as it can.
func sweepWorkDirs() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), workDirPrefix) {
			continue
		}
		dir := &workDir{path: filepath.Join(os.TempDir(), entry.Name())}
		// With no launcher yet, its owner may be about to take the lock.
		if _, err := os.Stat(dir.file(launcherFile)); err != nil {
			continue
		}
		dir.lock = flock.New(dir.file(lockFile), flock.SetFlag(os.O_RDWR))
		if abandoned, _ := dir.lock.TryLock(); abandoned {
			_ = dir.remove()
		}
	}
}
