//go:build unix

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"toolgate/internal/testenv"
	"toolgate/internal/tool"
)

func TestConsoleFollowsTheBrowsersZoneAndLanguageAndThenTheSwitch(t *testing.T) {
	t.Parallel()
	d := startReception(t)
	d.agent.call(d.function("cancel_booking"), object{"booking_no": 1}, tool.Pending)
	asked := d.gateway.logged("tool=cancel_booking").StartedAt
	b := d.gateway.openAs("owner")
	b.sees("at " + asked.UTC().Format("15:04"))

	// The first page that is seen from a new zone mends itself.
	b.travel("Asia/Tokyo")
	b.visit("/approvals")
	b.sees("at " + asked.In(time.FixedZone("Tokyo", 9*60*60)).Format("15:04"))

	b.prefer("ru-RU,ru")
	b.visit("/tools")
	b.sees("Локальные инструменты", "НА СВЯЗИ", "4 инструмента")

	keys := b.byKeyboard()
	keys.press(emailOf("owner"))
	keys.tabTo("English")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.has(emailOf("owner"), "focused", true)
	keys.press(emailOf("owner"))
	keys.press("Українська")
	b.sees("Локальні інструменти")
	b.press(emailOf("owner"))
	b.press("English")
	b.visit("/agents")
	b.sees("Who calls your tools")
}

// The other tests pass when the browser finds nothing, so it must be able to find something.
func TestConsoleTestsNoticeABrokenPage(t *testing.T) {
	testenv.NodeModule(t, "axe-core") // skip now, before the page has logged its errors
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Security-Policy", "script-src 'nonce-test'")
		_, _ = io.WriteString(w, `<!DOCTYPE html><meta charset="utf-8"><p style="width: 3000px">⟦no.such.text⟧</p>
			<script>refused()</script><script nonce="test">throw new Error("thrown on purpose")</script>
			<link rel="icon" href="data:,"><img src="/gone.png" alt="">
			<style>button { background: #bef264; outline: none }</style><button>One</button><button tabindex="-1">Two</button>`)
	}))
	t.Cleanup(site.Close)
	b := openBrowser(t, site.URL)
	b.visit("/")
	contains(t, strings.Join(b.flaws(), "\n"),
		"html-has-lang", "px wide", "several main buttons", "“One” shows no focus", "does not reach button “Two”")
	contains(t, strings.Join(b.complaints.take(), "\n"), "no.such.text", "Content Security Policy", "thrown on purpose", "status of 404")
}
