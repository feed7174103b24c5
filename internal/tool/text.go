package tool

import "unicode/utf8"

// Clip returns at most maxBytes of text, cut between characters.
func Clip[Text ~string | ~[]byte](text Text, maxBytes int) Text {
	if len(text) <= maxBytes {
		return text
	}
	for maxBytes > 0 && !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return text[:maxBytes]
}

// Shorten is [Clip] for a reader, who is shown that something was cut.
func Shorten(text string, maxBytes int) string {
	if len(text) > maxBytes {
		return Clip(text, maxBytes) + "…"
	}
	return text
}
