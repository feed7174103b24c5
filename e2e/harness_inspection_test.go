//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"toolgate/internal/testenv"
)

// flaws returns what axe-core, a look at the layout and the Tab key find wrong with the page.
func (b browser) flaws() []string {
	b.t.Helper()
	if !ask[bool](b, "hasAxe") {
		_, err := evaluate[any](b, readFile(b.t, filepath.Join(testenv.NodeModule(b.t, "axe-core"), "axe.min.js")))
		check(b.t, err)
	}
	return slices.Concat(ask[[]string](b, "accessibility"), ask[[]string](b, "layout"), b.tabThrough())
}

// isFlawless checks a state of a page that only a form leads to.
func (b browser) isFlawless() {
	b.t.Helper()
	for _, flaw := range b.flaws() {
		b.t.Error(flaw)
	}
}

// tabThrough presses Tab until every control has had the focus, and returns what was wrong.
func (b browser) tabThrough() []string {
	b.t.Helper()
	// Tab also stops at what scrolls, within a date, and outside the page.
	const spareStops = 12
	for left, idle := ask[int](b, "stopsLeft"), 0; left > 0 && idle < spareStops; {
		for range left {
			b.do(chromedp.KeyEvent(kb.Tab))
		}
		before := left
		if left, idle = ask[int](b, "stopsLeft"), idle+1; left < before {
			idle = 0
		}
	}
	return ask[[]string](b, "keyboard")
}

func (b browser) photograph(path string) {
	b.t.Helper()
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	check(b.t, err)
	check(b.t, os.MkdirAll(filepath.Dir(path), 0o750))
	check(b.t, os.WriteFile(path, png, 0o600))
}
