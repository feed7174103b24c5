package rawjson

import (
	"bytes"
	"fmt"
)

const (
	// MaxDepth is the deepest nesting that the JSON library reads. No setting raises it.
	MaxDepth = 10_000
	// MaxOutline is ample for the top level of a message.
	MaxOutline = 4 << 10
)

// ErrTooDeep explains a server's answer that is nested past [MaxDepth].
var ErrTooDeep = fmt.Errorf("its answer is nested deeper than the limit of %d levels; ask for less, or have it send flatter JSON", MaxDepth)

// An Outline keeps the top level of the JSON that passes through it, with every nested value
// emptied. That tells whose a reply is that cannot be read, even if its id comes after its result.
type Outline struct {
	Text []byte

	depth, deepest    int
	inString, escaped bool
}

// Add takes the next piece of the JSON.
func (o *Outline) Add(data []byte) {
	for _, c := range data {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.inString, o.escaped = c != '"', c == '\\'
		case c == '"':
			o.inString = true
		case c == '{' || c == '[':
			o.depth++
			o.deepest = max(o.deepest, o.depth)
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.Text) < MaxOutline {
			o.Text = append(o.Text, c)
		}
	}
}

// TooDeep reports whether what has passed is nested past [MaxDepth].
func (o *Outline) TooDeep() bool { return o.deepest > MaxDepth }

// TooDeep reports whether data is nested past [MaxDepth].
func TooDeep(data []byte) bool { return deeperThan(data, MaxDepth) }

func deeperThan(data []byte, maxDepth int) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= maxDepth {
		return false
	}
	var o Outline
	o.Add(data)
	return o.deepest > maxDepth
}
