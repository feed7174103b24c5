package cli

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// brailleBlank is a symbol to Unicode, and a space to the eye.
const brailleBlank = '\u2800'

// unseen reports whether r leaves no mark, passes for a space, or moves other text.
func unseen(r rune) bool {
	return !unicode.IsPrint(r) || r == brailleBlank ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// reveal is for text that a person judges. Each unseen character but the line
// break becomes its JSON escape, so JSON keeps its meaning.
func reveal(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r == '\n' || !unseen(r) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}

// revealJSON lays a value out for reading, with every digit. Letters that the
// caller wrote as escapes are letters again.
func revealJSON(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Format(jsontext.WithIndent("  ")) // what cannot be laid out stays as it came
	return reveal(string(value))
}
