package ui

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// Exact is text from a server or a model, with every character that would not
// be seen, or would reorder its neighbours, shown as its code.
func Exact(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		var html strings.Builder
		html.WriteString(`<bdi class="exact">`)
		for _, r := range text {
			if invisible(r) {
				fmt.Fprintf(&html, `<mark>U+%04X</mark>`, r)
			} else {
				html.WriteString(templ.EscapeString(string(r)))
			}
		}
		_, err := io.WriteString(w, html.String()+`</bdi>`)
		return err
	})
}

func invisible(r rune) bool {
	const brailleBlank = 0x2800
	return r != ' ' && r != '\n' && (!unicode.IsGraphic(r) || unicode.IsSpace(r) || r == brailleBlank ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

// Pretty indents JSON, and keeps every digit. What is not JSON stays as it is.
func Pretty(value jsontext.Value) string { return string(rawjson.Indented(value)) }

// NextPage returns the request's own address with a page's cursor, or "" if there is none.
func (v *Visit) NextPage(cursor *string) string {
	if cursor == nil {
		return ""
	}
	query := v.Request.URL.Query()
	query.Set("cursor", *cursor)
	return (&url.URL{Path: v.Request.URL.Path, RawQuery: query.Encode()}).String()
}

func jsonOf(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}
