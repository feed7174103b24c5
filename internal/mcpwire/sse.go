package mcpwire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"

	"toolgate/internal/rawjson"
)

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// ErrTooLarge is returned for a message past the reader's bound.
var ErrTooLarge = errors.New("message too large")

// An EventReader reads the messages of an event stream.
type EventReader struct {
	// LastID is the id to resume from, if the server gave one.
	LastID string
	// Retry is how long the server asks us to wait before resuming.
	Retry time.Duration

	input    *bufio.Reader
	maxBytes int
}

// NewEventReader reads events of up to maxBytes from r.
func NewEventReader(r io.Reader, maxBytes int) *EventReader {
	return &EventReader{input: bufio.NewReader(r), maxBytes: maxBytes}
}

// Next returns the data of the next message event, which the caller may keep.
// A last event counts even if the stream ends before its blank line.
func (r *EventReader) Next() ([]byte, error) {
	var data []byte
	isMessage := true
	for {
		line, err := r.readLine(r.maxBytes - len(data))
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		field, value, _ := bytes.Cut(rawjson.TrimBOM(line), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			if data == nil {
				data = value
			} else {
				data = append(append(data, '\n'), value...)
			}
		case "event":
			isMessage = len(value) == 0 || string(value) == "message"
		case "id":
			r.LastID = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				r.Retry = time.Duration(ms) * time.Millisecond
			}
		}
		if len(line) > 0 && err == nil {
			continue
		}
		if isMessage && len(bytes.TrimSpace(data)) > 0 {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
		data, isMessage = nil, true
	}
}

func (r *EventReader) readLine(maxBytes int) ([]byte, error) {
	var line []byte
	for {
		piece, err := r.input.ReadSlice('\n')
		if line = append(line, piece...); len(line) > maxBytes+len("data: \r\n") {
			return nil, ErrTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimRight(line, "\r\n"), err
		}
	}
}

// WriteEvent writes one message to an event stream.
func WriteEvent(w io.Writer, m Message) error {
	for _, part := range [][]byte{[]byte("event: message\ndata: "), m.Encode(), []byte("\n\n")} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}
