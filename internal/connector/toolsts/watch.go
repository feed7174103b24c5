package toolsts

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"

	"github.com/evanw/esbuild/pkg/api"
)

// Watch rebuilds the program whenever its file, or one of the user's files that
// it imports, changes. It calls changed with nil after a good rebuild and with
// the error after a bad one, which leaves the last good build in place. The
// calls come from Watch's own goroutine. It returns nil when ctx ends.
func (p *Program) Watch(ctx context.Context, changed func(error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	results := make(chan api.BuildResult)
	options := p.compiler.options()
	options.Plugins = append(options.Plugins, api.Plugin{Name: "watch", Setup: func(build api.PluginBuild) {
		build.OnEnd(func(result *api.BuildResult) (api.OnEndResult, error) {
			select {
			case results <- *result:
			case <-ctx.Done():
			}
			return api.OnEndResult{}, nil
		})
	}})
	watcher, refused := api.Context(options)
	if refused != nil {
		return fmt.Errorf("watch %s: %w", p.compiler.entry, refused)
	}
	defer func() {
		cancel() // Dispose waits for a build that may be waiting for us
		watcher.Dispose()
	}()
	// This builds once at the start, which catches an edit made since Open.
	if err := watcher.Watch(api.WatchOptions{}); err != nil {
		return fmt.Errorf("watch %s: %w", p.compiler.entry, err)
	}

	for failing := false; ; {
		select {
		case <-ctx.Done():
			return nil
		case result := <-results:
			differs, err := p.adopt(result)
			if differs || failing || err != nil {
				changed(err)
			}
			failing = err != nil
		}
	}
}

// adopt makes a good build the latest, and reports whether it differs from the
// one before.
func (p *Program) adopt(result api.BuildResult) (bool, error) {
	bundle, err := p.compiler.bundleOf(result)
	if err != nil {
		return false, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.dir == nil {
		return false, fs.ErrClosed
	}
	if bytes.Equal(bundle, p.bundle) {
		return false, nil
	}
	if err := p.restoreLocked(); err != nil {
		return false, err
	}
	if err := p.dir.write(bundleFile, bundle); err != nil {
		return false, err
	}
	p.bundle = bundle
	return true, nil
}
