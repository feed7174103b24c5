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
	// maxExcess is how far past its bound a line is read in search of its end. Nothing
	// behind it can be read until then, so a stream with a longer one is of no more use.
	maxExcess = 1 << 30
)

var errEndless = errors.New("a line that is over 1GiB longer than --max-message")

// A Line is one line of a stdio stream, without its ending or byte order mark.
type Line struct {
	Data []byte
	// TooLong says that Data is only the line's top level, with every nested
	// value emptied. That is enough to tell which request the line belongs to.
	TooLong bool
}

// ReadLines hands each line that is not blank to handle, which may keep it,
// until r ends or a line seems not to. It never holds much more than maxBytes of a line.
func ReadLines(r io.Reader, maxBytes int, handle func(Line)) error {
	input := bufio.NewReaderSize(r, readBuffer)
	for {
		line, err := readLine(input, maxBytes, maxExcess)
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

func readLine(input *bufio.Reader, maxBytes, excess int) (Line, error) {
	var line Line
	var top rawjson.Outline
	for size := 0; ; {
		piece, err := input.ReadSlice('\n')
		if size += len(piece); size-maxBytes > excess {
			return Line{}, errEndless
		}
		line.Data = append(line.Data, piece...)
		if line.TooLong || len(bytes.TrimRight(line.Data, "\r\n")) > maxBytes || len(line.Data) > maxBytes+readBuffer {
			top.Add(line.Data)
			line = Line{Data: line.Data[:0], TooLong: true}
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
