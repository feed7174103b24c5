//go:build unix

package backup

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"toolgate/internal/datafolder"
)

func TestRootLeavesNothingOfItsOwnInAnotherUsersFolder(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can act in another user's folder")
	}
	const user = 4321
	path, empty := fill(t, ""), t.TempDir()
	walk := func(folder string, visit func(string, fs.FileInfo) error) {
		must(t, filepath.Walk(folder, func(name string, info fs.FileInfo, err error) error {
			must(t, err)
			return visit(name, info)
		}))
	}
	owned := func(name string, info fs.FileInfo) error {
		if owner := info.Sys().(*syscall.Stat_t).Uid; owner != user {
			t.Errorf("%s belongs to user %d", name, owner)
		}
		return nil
	}
	for _, folder := range []string{path, empty} {
		walk(folder, func(name string, _ fs.FileInfo) error { return os.Chown(name, user, user) })
	}

	file, _ := take(t, Source{Folder: path})
	walk(path, owned)
	_, err := datafolder.Place{Folder: path}.Rotate(t.Context(), "", "")
	must(t, err)
	walk(path, owned)
	for _, folder := range []string{path, empty} {
		_, err = Target{Folder: folder, Replace: true}.Restore(t.Context(), bytes.NewReader(file))
		must(t, err)
		walk(folder, owned)
	}
}
