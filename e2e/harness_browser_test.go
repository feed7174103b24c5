//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
)

// The widths of a window.
const (
	laptop = 1440
	phone  = 390
)

// A browser is one person's window on a site. It finds things by their words,
// waits for them, and fails the test on any error in its console.
type browser struct {
	t          *testing.T
	ctx        context.Context
	site       string
	complaints *complaints
	part       part
	keyboard   bool
}

// A part is where on the page to look. The zero part is all of it.
type part struct {
	Title string `json:"title"`
	Row   string `json:"row"`
}

// openBrowser starts on a laptop, in English and in UTC.
func openBrowser(t *testing.T, site string) browser {
	t.Helper()
	b := browser{t: t, ctx: chromium.newProfile(t), site: site, complaints: new(complaints)}
	check(t, chromedp.Listen(b.ctx, b.complaints.hear))
	command(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: chromium.script})
	command(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.resize(laptop)
	b.prefer("en")
	b.travel("UTC")
	t.Cleanup(func() {
		// Its answer comes after every complaint so far.
		shown, _ := evaluate[string](b, "location.href + '\\n' + document.body.innerText")
		for _, complaint := range b.complaints.take() {
			t.Error("in the browser's console:", complaint)
		}
		if t.Failed() {
			t.Log("the browser shows", tail(shown))
		}
	})
	return b
}

func command[P, R any](b browser, method cdp.Command[P, R], params P) {
	b.t.Helper()
	b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, method, params)
		return err
	}))
}

func (b browser) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, action))
}

func evaluate[T any](b browser, expression string) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// ask calls a function of scripts/browser/person.js until it does not throw.
func ask[T any](b browser, function string, arguments ...any) T {
	b.t.Helper()
	list, err := json.Marshal(arguments)
	check(b.t, err)
	for deadline := time.Now().Add(patience); ; time.Sleep(glance) {
		answer, err := evaluate[T](b, fmt.Sprintf("person.%s(...%s)", function, list))
		if err == nil {
			return answer
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up on %s%s: %v", function, list, err)
		}
	}
}

func (b browser) resize(width int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 850))
}

// paint sets the colour scheme, light or dark.
func (b browser) paint(scheme string) {
	b.t.Helper()
	command(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
}

func (b browser) prefer(language string) {
	b.t.Helper()
	command(b, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "Chromium", AcceptLanguage: language})
}

func (b browser) travel(zone string) {
	b.t.Helper()
	command(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
}

// visit opens a path of the site, or a whole link to it.
func (b browser) visit(address string) {
	b.t.Helper()
	b.visitFor(address, http.StatusOK)
}

func (b browser) visitFor(address string, status int) {
	b.t.Helper()
	address = b.site + strings.TrimPrefix(address, b.site)
	if status != http.StatusOK {
		b.complaints.excuse(address, status)
	}
	b.do(chromedp.Navigate(address))
	got, err := evaluate[int](b, `performance.getEntriesByType("navigation")[0].responseStatus`)
	check(b.t, err)
	equal(b.t, "the status of "+address, got, status)
}

// in narrows the view to the card, form or section with this title.
func (b browser) in(title string) browser {
	b.part = part{Title: title}
	return b
}

// at narrows it to the row of a list that starts with these words.
func (b browser) at(row string) browser {
	b.part.Row = row
	return b
}

// byKeyboard puts the mouse away: controls are reached with Tab and pressed with Enter.
func (b browser) byKeyboard() browser {
	b.keyboard = true
	return b
}

func (b browser) sees(words ...string) {
	b.t.Helper()
	ask[any](b, "sees", b.part, words)
}

func (b browser) text() string {
	b.t.Helper()
	return ask[string](b, "text", b.part)
}

// has waits until a DOM property of a control, or "focused", has a value.
func (b browser) has(control, property string, want any) {
	b.t.Helper()
	ask[any](b, "has", b.part, control, property, fmt.Sprint(want))
}

// press returns once the page that it leads to, if any, has come.
func (b browser) press(control string) {
	b.t.Helper()
	eventually(b.t, control+" is pressed", func() bool {
		if b.keyboard {
			b.tabTo(control)
			b.do(chromedp.KeyEvent(kb.Enter))
		} else {
			at := ask[map[string]float64](b, "aim", b.part, control)
			b.do(chromedp.MouseClickXY(at["x"], at["y"]))
		}
		return ask[bool](b, "hit")
	})
}

func (b browser) tabTo(control string) {
	b.t.Helper()
	eventually(b.t, "Tab reaches "+control, func() bool {
		if ask[bool](b, "reached", b.part, control) {
			return true
		}
		b.do(chromedp.KeyEvent(kb.Tab))
		return false
	})
}

// fill replaces what a field holds.
func (b browser) fill(label, text string) {
	b.t.Helper()
	if b.keyboard {
		b.tabTo(label)
	} else {
		b.press(label)
	}
	ask[any](b, "selectTyped")
	command(b, input.InsertText, input.InsertTextParams{Text: text})
}

func (b browser) choose(label, option string) {
	b.t.Helper()
	ask[any](b, "choose", b.part, label, option)
}

// stays returns a check that no page has been loaded since.
func (b browser) stays() (stayed func()) {
	b.t.Helper()
	loaded := ask[float64](b, "settled")
	return func() {
		b.t.Helper()
		equal(b.t, "when the page was loaded", ask[float64](b, "settled"), loaded)
	}
}
