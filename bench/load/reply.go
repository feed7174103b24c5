package main

import (
	"bytes"
	"encoding/json" // its cost is part of every ratio; see ../README.md
	"fmt"
	"mime"
	"net/http"
	"strconv"
)

// A result holds the members that a client checks.
type result struct {
	ProtocolVersion string `json:"protocolVersion"`
	IsError         bool   `json:"isError"`
	Content         []struct {
		Text string `json:"text"`
	} `json:"content"`
}

// findResult returns the successful answer to request id, from JSON or from a
// stream of events. It shares no code with the gateway that it checks.
func findResult(header http.Header, body []byte, id int) (*result, error) {
	messages := [][]byte{body}
	if kind, _, _ := mime.ParseMediaType(header.Get("Content-Type")); kind == "text/event-stream" {
		messages = eventData(body)
	}
	for _, message := range messages {
		var reply struct {
			ID     json.RawMessage `json:"id"`
			Method string          `json:"method"`
			Result *result         `json:"result"`
		}
		switch err := json.Unmarshal(message, &reply); {
		case err != nil:
			return nil, fmt.Errorf("%w: %.200s", err, message)
		case reply.Method != "" || string(reply.ID) != strconv.Itoa(id):
			continue
		case reply.Result == nil || reply.Result.IsError:
			return nil, fmt.Errorf("the reply is an error: %.300s", message)
		}
		return reply.Result, nil
	}
	return nil, fmt.Errorf("nothing answers request %d: %.200s", id, body)
}

// eventData returns the data of each complete event that has any.
func eventData(stream []byte) (events [][]byte) {
	var data []byte
	for line := range bytes.Lines(stream) {
		line = bytes.TrimRight(line, "\r\n")
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(append(data, value...), '\n')
		} else if len(line) == 0 {
			if len(bytes.TrimSpace(data)) > 0 {
				events = append(events, data)
			}
			data = nil
		}
	}
	return events
}
