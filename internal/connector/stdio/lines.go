package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

const readBuffer = 64 << 10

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
	var top mcpwire.Outline
	for {
		piece, err := input.ReadSlice('\n')
		line.Data = append(line.Data, piece...)
		if line.TooLong || len(bytes.TrimRight(line.Data, "\r\n")) > maxBytes || len(line.Data) > maxBytes+readBuffer {
			top.Add(line.Data)
			line = Line{TooLong: true}
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if line.TooLong {
			line.Data = top.Text
		}
		return line, err
	}
}
