package stdio

import (
	"bufio"
	"errors"
	"slices"
	"strings"
	"testing"

	"toolgate/internal/rawjson"
)

func TestLinesAreCleanedAndBounded(t *testing.T) {
	const limit = 100
	fits := strings.Repeat("x", limit)
	huge := strings.Repeat(`}]\"\\`, readBuffer)
	for name, test := range map[string]struct {
		input string
		want  []string
	}{
		"byte order mark, CRLF and blanks": {"\uFEFF{}\r\n\r\n \n\uFEFF[]", []string{"{}", "[]"}},
		"exactly the limit":                {fits + "\r\n", []string{fits}},
		"one byte more":                    {fits + "x\n", []string{"too long: " + fits + "x"}},
		"id first":                         {`{"id":7,"result":{"a":["` + huge + `"]}}` + "\n{}", []string{`too long: {"id":7,"result":{}}`, "{}"}},
		"id last, and another inside":      {`{"result":{"id":1,"a":"` + huge + `"},"id":7}`, []string{`too long: {"result":{},"id":7}`}},
		"endless text":                     {strings.Repeat("y", 3*readBuffer), []string{"too long: " + strings.Repeat("y", rawjson.MaxOutline)}},
	} {
		var got []string
		err := ReadLines(strings.NewReader(test.input), limit, func(line Line) {
			if line.TooLong {
				line.Data = append([]byte("too long: "), line.Data...)
			}
			got = append(got, string(line.Data))
		})
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %.200q, %v; want %.200q", name, got, err, test.want)
		}
	}
}

func TestALineIsReadOnlySoFarPastItsBound(t *testing.T) {
	const limit, excess = 100, 3 * readBuffer
	for size, want := range map[int]error{limit + excess: nil, limit + excess + 1: errEndless, 100 * excess: errEndless} {
		input := strings.NewReader(strings.Repeat("x", size-1) + "\n")
		_, err := readLine(bufio.NewReaderSize(input, readBuffer), limit, excess)
		if read := size - input.Len(); !errors.Is(err, want) || read > limit+excess+readBuffer {
			t.Errorf("of %d bytes %d were read: %v, want %v", size, read, err, want)
		}
	}
}
