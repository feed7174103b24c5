// Package words says everything that the console says, in the viewer's language
// and time zone. The texts are in locales/, one file for each screen and language.
package words

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

//go:embed locales/*.yaml
var locales embed.FS

// A Language is one that the console speaks.
type Language struct {
	Code string
	// Name is in the language itself.
	Name string
}

// Languages lists them, the default first.
func Languages() []Language {
	return []Language{{"en", "English"}, {"ru", "Русский"}, {"uk", "Українська"}}
}

type texts struct {
	bundle *i18n.Bundle
	// known are the gateway's own English messages that have a translation, longest first.
	known []saying
}

// loaded panics on a malformed file, which is embedded and which a test reads.
var loaded = sync.OnceValue(func() texts {
	t := texts{bundle: i18n.NewBundle(language.English)}
	t.bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	names, _ := fs.Glob(locales, "locales/*.yaml")
	for _, name := range names {
		file, err := t.bundle.LoadMessageFileFS(locales, name)
		if err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
		for _, m := range file.Messages {
			if file.Tag == language.English && strings.HasPrefix(m.ID, "gateway.") {
				t.known = append(t.known, newSaying(m.ID, m.Other))
			}
		}
	}
	slices.SortFunc(t.known, func(a, b saying) int { return cmp.Or(b.fixed-a.fixed, cmp.Compare(a.id, b.id)) })
	return t
})

type viewer struct {
	code      string
	zone      *time.Location
	localizer *i18n.Localizer
	printer   *message.Printer
}

type viewerKey struct{}

// For returns a context that speaks the first of the preferences that the
// console knows. Each is a language's code, or an Accept-Language header.
func For(ctx context.Context, zone *time.Location, preferences ...string) context.Context {
	code := choose(preferences)
	return context.WithValue(ctx, viewerKey{}, &viewer{
		code: code, zone: zone, localizer: i18n.NewLocalizer(loaded().bundle, code), printer: message.NewPrinter(language.Make(code)),
	})
}

func choose(preferences []string) string {
	for _, preference := range preferences {
		tags, _, _ := language.ParseAcceptLanguage(preference)
		for _, tag := range tags {
			base, _ := tag.Base()
			if slices.ContainsFunc(Languages(), func(l Language) bool { return l.Code == base.String() }) {
				return base.String()
			}
		}
	}
	return Languages()[0].Code
}

func viewerOf(ctx context.Context) *viewer { return ctx.Value(viewerKey{}).(*viewer) }

// Code returns the viewer's language.
func Code(ctx context.Context) string { return viewerOf(ctx).code }

// T returns a text. Its values come as pairs: "Name", value.
func T(ctx context.Context, key string, values ...any) string { return say(ctx, key, nil, values) }

// N returns the form of a text that goes with a count, which it has as {{.Count}}.
func N(ctx context.Context, key string, count int, values ...any) string {
	return say(ctx, key, count, append(values, "Count", Number(ctx, count)))
}

// Number groups digits as the viewer's language does.
func Number(ctx context.Context, n int) string { return viewerOf(ctx).printer.Sprint(n) }

// say marks a missing text so that it cannot be overlooked.
func say(ctx context.Context, key string, count any, values []any) string {
	data := make(map[string]any, len(values)/2)
	for pair := range slices.Chunk(values, 2) {
		data[fmt.Sprint(pair[0])] = pair[len(pair)-1]
	}
	text, err := viewerOf(ctx).localizer.Localize(&i18n.LocalizeConfig{MessageID: key, PluralCount: count, TemplateData: data})
	if err != nil {
		return "⟦" + key + "⟧"
	}
	return text
}
