package mcpwire_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func readAll(r *mcpwire.EventReader) (events []string, err error) {
	for {
		data, err := r.Next()
		if err != nil {
			return events, err
		}
		events = append(events, string(data))
	}
}

func TestEventsAreReadHoweverTheyAreFramed(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	for stream, want := range map[string][]string{
		"event: message\ndata: 1\n\ndata:2\n\n":            {"1", "2"},
		"\ufeffdata: 1\r\n\r\ndata: 2\r\ndata: 3\r\n\r\n":  {"1", "2\n3"},
		"data: 1\rdata: 2\r\rdata: 3\r\r":                  {"1\n2", "3"},
		": ping\n\nid: 1\ndata:\n\ndata: a: b\n\n":         {"a: b"},
		"data: 1\nevent: other\n\nunknown: x\ndata: 2\n\n": {"2"},
		"data: 1":                  {"1"},
		"data: " + long + "\r\n\n": {long},
		"":                         nil,
	} {
		for _, input := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if got, err := readAll(mcpwire.NewEventReader(input, len(long))); !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
				t.Errorf("%.60q: got %.60q, %v", stream, got, err)
			}
		}
	}
}

func TestEventPastTheBoundIsRefused(t *testing.T) {
	for _, stream := range []string{
		"data:" + strings.Repeat("x", 101) + "\n\n",
		strings.Repeat("data: xxxxxxxxx\n", 20) + "\n",
		"data: x\n" + strings.Repeat("data\n", 200),
		": " + strings.Repeat("x", 100_000),
	} {
		if _, err := mcpwire.NewEventReader(strings.NewReader(stream), 100).Next(); !errors.Is(err, mcpwire.ErrTooLarge) {
			t.Errorf("%.30q: got %v", stream, err)
		}
	}
	full := "data: " + strings.Repeat("x", 100) + "\nid: the-event-after-its-data\n\n"
	if data, err := mcpwire.NewEventReader(strings.NewReader(full), 100).Next(); len(data) != 100 {
		t.Errorf("an event at the bound: %v", err)
	}
}

func TestCutStreamResumesAfterItsLastWholeEvent(t *testing.T) {
	stream := strings.NewReader("id: a\nretry: 250\ndata:\n\nid: b\nretry: soon\ndata: 1\n\nid: c\ndata: {\"half")
	r := mcpwire.NewEventReader(io.MultiReader(stream, iotest.ErrReader(io.ErrUnexpectedEOF)), 100)
	got, err := readAll(r)
	if !slices.Equal(got, []string{"1"}) || !errors.Is(err, io.ErrUnexpectedEOF) || r.LastID != "b" || r.Retry != 250*time.Millisecond {
		t.Errorf("got %q, %v, the id %q and the wait %v", got, err, r.LastID, r.Retry)
	}
}

func TestWrittenEventIsOneDataLine(t *testing.T) {
	var stream bytes.Buffer
	err := mcpwire.WriteEvent(&stream, mcpwire.Message{ID: rawjson.Int(1), Result: []byte("[\n\n" + string(mcpwire.TextBlock("a\n")) + "]")})
	want := "event: message\ndata: " + `{"jsonrpc":"2.0","id":1,"result":[  {"type":"text","text":"a\n"}]}` + "\n\n"
	if err != nil || stream.String() != want {
		t.Errorf("got %q, %v", stream.String(), err)
	}
}
