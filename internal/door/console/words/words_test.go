package words

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v4"
)

func messagesOf(t *testing.T, code string) map[string]*i18n.Message {
	t.Helper()
	names, _ := fs.Glob(locales, "locales/*."+code+".yaml")
	all := map[string]*i18n.Message{}
	for _, name := range names {
		data, _ := locales.ReadFile(name)
		file, err := i18n.ParseMessageFileBytes(data, name, map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, m := range file.Messages {
			if all[m.ID] != nil {
				t.Errorf("%s: %s is in another file too", name, m.ID)
			}
			all[m.ID] = m
		}
	}
	return all
}

// sourceBelow joins the hand-written code below a folder.
func sourceBelow(t *testing.T, folder string) string {
	t.Helper()
	var all strings.Builder
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || ext != ".go" && ext != ".templ" || strings.HasSuffix(path, "_templ.go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		data, err := os.ReadFile(path)
		all.Write(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func placeholders(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`\{\{\.\w+\}\}`).FindAllString(text, -1))))
}

func TestEveryTextIsTranslatedWithAllItsPluralForms(t *testing.T) {
	english := messagesOf(t, "en")
	for _, language := range Languages() {
		translated := messagesOf(t, language.Code)
		for id := range translated {
			if english[id] == nil {
				t.Errorf("%s has %s, which English lacks", language.Code, id)
			}
		}
		for id, original := range english {
			m := translated[id]
			if m == nil {
				t.Errorf("%s lacks %s", language.Code, id)
				continue
			}
			forms := map[string]string{"other": m.Other}
			if original.One != "" {
				forms["one"] = m.One
				if language.Code != "en" {
					forms["few"], forms["many"] = m.Few, m.Many
				}
			}
			for form, text := range forms {
				// In Russian and Ukrainian "one" is also 21, so every form needs its count.
				if text == "" || !slices.Equal(placeholders(text), placeholders(original.Other)) {
					t.Errorf("%s: the form %q of %s is %q; want text with %v", language.Code, form, id, text, placeholders(original.Other))
				}
			}
		}
	}
}

func TestCodeAndTextsAgree(t *testing.T) {
	english, console := messagesOf(t, "en"), sourceBelow(t, "..")
	for _, use := range regexp.MustCompile(`\b([TN])\([\w.]+, "([\w.]+\w)"[,)]`).FindAllStringSubmatch(console, -1) {
		if m := english[use[2]]; m == nil {
			t.Errorf("the code asks for %s, which no locale has", use[2])
		} else if counted := m.One != ""; counted != (use[1] == "N") {
			t.Errorf("%s: a text with plural forms goes with N, and one without with T", use[2])
		}
	}
	gateway := sourceBelow(t, "../../..")
	for _, id := range slices.Sorted(maps.Keys(english)) {
		family := id[:strings.LastIndex(id, ".")+1] // as in "status." + status
		switch {
		case strings.HasPrefix(id, "gateway.failure."): // no one line of source has these, so a test in app provokes each
		case strings.HasPrefix(id, "gateway."):
			if !newSaying(id, english[id].Other).pattern.MatchString(gateway) {
				t.Errorf("%s translates %q, which the gateway no longer says", id, english[id].Other)
			}
		case !strings.Contains(console, `"`+id+`"`) && !strings.Contains(console, `"`+family+`"`):
			t.Errorf("nothing says %s", id)
		}
	}
}

func TestCountsTakeTheirPluralForm(t *testing.T) {
	ctx := For(t.Context(), time.UTC, "", "de, ru;q=0.8, en;q=0.5")
	for count, want := range map[int]string{1: "1 поле,", 3: "3 поля,", 11: "11 полей,", 21: "21 поле,", 1005: "1\u00a0005 полей,"} {
		if got := N(ctx, "form.fields_to_mend", count); !strings.Contains(got, want) {
			t.Errorf("got %q, want it to have %q", got, want)
		}
	}
}

func TestTimesAreInTheViewersZone(t *testing.T) {
	ctx := For(t.Context(), time.FixedZone("", 3*60*60), "uk", "en")
	now := time.Date(2026, time.March, 10, 22, 0, 0, 0, time.UTC)
	for ago, want := range map[time.Duration]string{0: "сьогодні о 01:00", 2 * time.Hour: "учора о 23:00", 80 * 24 * time.Hour: "21 груд. 2025 о 01:00"} {
		if got := moment(ctx, now.Add(-ago), now, "15:04"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
