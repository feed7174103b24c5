package secret

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// maxEscapes bounds the reading of one character. A quote inside five levels
// of JSON has 31 backslashes before it.
const maxEscapes = 32

// A needle finds one secret, however each of its characters is spelled.
type needle struct {
	secret string
	// alphabet holds every byte that some spelling of the secret can have.
	alphabet [256]bool
}

func newNeedle(secret string) needle {
	n := needle{secret: secret}
	for _, c := range []byte(secret + `\%+unrt0123456789abcdefABCDEF`) {
		n.alphabet[c] = true
	}
	return n
}

// appendSpans skips most of a text unread. No spelling is shorter than the
// secret, so one foreign byte rules out every start within that length of it.
func (n *needle) appendSpans(spans []span, text []byte) []span {
	for start := 0; start+len(n.secret) <= len(text); {
		end := start + len(n.secret)
		probe := end
		for probe > start && n.alphabet[text[probe-1]] {
			probe--
		}
		if probe > start {
			start = probe
			continue
		}
		for end < len(text) && n.alphabet[text[end]] {
			end++
		}
		for ; start+len(n.secret) <= end; start++ {
			if c := text[start]; c != n.secret[0] && c != '\\' && c != '%' && c != '+' {
				continue
			}
			if length := n.match(text[start:end]); length > 0 {
				spans = append(spans, span{start, start + length})
				start += length - 1
			}
		}
	}
	return spans
}

// match returns the length of the secret's longest spelling at the start of
// text, or 0. A \ or % may be itself or open an escape, so it follows every
// reading at once.
func (n *needle) match(text []byte) int {
	var first, second [8]int
	ends, next := append(first[:0], 0), second[:0]
	for rest := n.secret; rest != ""; {
		_, size := utf8.DecodeRuneInString(rest)
		for _, at := range ends {
			if size == 1 {
				next = appendEnds(next, text, at, rune(rest[0]))
			} else if end, ok := matchWide(text, at, rest[:size]); ok {
				next = append(next, end)
			}
		}
		if len(next) == 0 {
			return 0
		}
		ends, next, rest = next, ends[:0], rest[size:]
	}
	return slices.Max(ends)
}

// appendEnds adds the end of each reading of text[at:] that gives want.
func appendEnds(ends []int, text []byte, at int, want rune) []int {
	if at == len(text) {
		return ends
	}
	c, end, ok := rune(text[at]), at+1, true
	for step := 0; ok && step <= maxEscapes; step++ {
		if c == want && !slices.Contains(ends, end) {
			ends = append(ends, end)
		}
		c, end, ok = unescape(c, text, end)
	}
	return ends
}

// matchWide reads a character outside ASCII, as UTF-8 or as UTF-16.
func matchWide(text []byte, at int, char string) (int, bool) {
	var buffer [utf8.UTFMax]rune
	units := buffer[:0]
	for _, c := range []byte(char) {
		units = append(units, rune(c))
	}
	if end, ok := matchUnits(text, at, units); ok {
		return end, true
	}
	r, _ := utf8.DecodeRuneInString(char)
	if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
		return matchUnits(text, at, []rune{high, low})
	}
	return matchUnits(text, at, []rune{r})
}

func matchUnits(text []byte, at int, units []rune) (int, bool) {
	var buffer [1]int
	for _, unit := range units {
		ends := appendEnds(buffer[:0], text, at, unit)
		if len(ends) == 0 {
			return 0, false
		}
		at = ends[0]
	}
	return at, true
}

// unescape reads c, and what follows it at text[at:], as one escape. What that
// stands for may open another, which is how nested encodings come undone:
// %252F reads as %, then as % again, then as /.
func unescape(c rune, text []byte, at int) (_ rune, end int, ok bool) {
	switch {
	case c == '+':
		return ' ', at, true
	case c == '%':
		return readHex(text, at, 2)
	case c != '\\' || at == len(text):
		return 0, 0, false
	}
	switch c := rune(text[at]); c {
	case 'u':
		return readHex(text, at+1, 4)
	case '\\', '"', '/', '\'', '%':
		return c, at + 1, true
	case 'b':
		return '\b', at + 1, true
	case 'f':
		return '\f', at + 1, true
	case 'n':
		return '\n', at + 1, true
	case 'r':
		return '\r', at + 1, true
	case 't':
		return '\t', at + 1, true
	}
	return 0, 0, false
}

func readHex(text []byte, at, digits int) (value rune, end int, ok bool) {
	if end = at + digits; end > len(text) {
		return 0, 0, false
	}
	for _, c := range text[at:end] {
		switch lower := c | 0x20; {
		case '0' <= c && c <= '9':
			value = value<<4 | rune(c-'0')
		case 'a' <= lower && lower <= 'f':
			value = value<<4 | rune(lower-'a'+10)
		default:
			return 0, 0, false
		}
	}
	return value, end, true
}
