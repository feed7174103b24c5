package catalog

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var wordBreak = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// Humanise turns a machine's name into words, for when nothing better was
// given: book_slot and bookSlot become "Book slot".
func Humanise(name string) string {
	spaced := wordBreak.ReplaceAllString(name, "$1 $2")
	words := strings.FieldsFunc(strings.ToLower(spaced), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return name
	}
	text := strings.Join(words, " ")
	initial, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(initial)) + text[size:]
}

// FirstSentence returns the start of a description, to stand for a title.
func FirstSentence(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	sentence, _, _ := strings.Cut(line, ". ")
	return strings.TrimRight(sentence, ". \r")
}

// Title is what people see of the server.
func (s *Server) Title() string { return cmp.Or(s.Spec.Title, Humanise(s.Name)) }

// Title is what people see of the agent.
func (a *Agent) Title() string { return cmp.Or(a.Spec.Title, Humanise(a.Name)) }

// NodeTitle is what people see of a node, also of one that the flow has lost.
func (a *Agent) NodeTitle(node string) string {
	if a.Spec.Flow == nil {
		return Humanise(node)
	}
	return cmp.Or(a.Spec.Flow.Nodes[node].Title, Humanise(node))
}
