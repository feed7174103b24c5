package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"toolgate/internal/rawjson"
)

const (
	readBuffer = 64 << 10
	// maxOutline is ample for the top level of a JSON-RPC message.
	maxOutline = 4 << 10
)

// A Line is one line of a stdio stream, without its ending or byte order mark.
type Line struct {
	Data []byte
	// TooLong says that Data is only the line's top level, with every nested
	// value emptied. That is enough to tell which request the line belongs to.
	TooLong bool
}

// ReadLines hands each line that is not blank to handle, which may keep it,
// until r ends. It never holds much more than maxBytes of a line.
func ReadLines(r io.Reader, maxBytes int, handle func(Line)) error {
	input := bufio.NewReaderSize(r, readBuffer)
	for {
		line, err := readLine(input, maxBytes)
		if line.Data = bytes.TrimSpace(rawjson.TrimBOM(line.Data)); len(line.Data) > 0 {
			handle(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func readLine(input *bufio.Reader, maxBytes int) (Line, error) {
	var line Line
	var top outline
	for {
		piece, err := input.ReadSlice('\n')
		line.Data = append(line.Data, piece...)
		if line.TooLong || len(bytes.TrimRight(line.Data, "\r\n")) > maxBytes || len(line.Data) > maxBytes+readBuffer {
			top.add(line.Data)
			line = Line{TooLong: true}
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if line.TooLong {
			line.Data = top.text
		}
		return line, err
	}
}

// An outline keeps the top level of the JSON that passes through it. A reply's
// id may come after its result, and a JSON decoder would buffer each string whole.
type outline struct {
	text              []byte
	depth             int
	inString, escaped bool
}

func (o *outline) add(data []byte) {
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
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
			o.text = append(o.text, c)
		}
	}
}
