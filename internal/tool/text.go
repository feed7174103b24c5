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
