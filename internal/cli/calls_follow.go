package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// maxEvent bounds one call in the stream. It is far above any sensible log_body_size.
const maxEvent = int(config.GiB)

// followCalls prints the latest calls and then each new one, until ctx ends.
func followCalls(ctx context.Context, c *client, s *screen, filter admin.CallFilter) error {
	// The stream opens first, so that no call falls between it and the list.
	stream, err := c.open(ctx, http.MethodGet, "/events/calls", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	latest, err := getCalls(ctx, c, filter)
	if err != nil {
		return err
	}
	show := func(call admin.Call) {
		if filter.Matches(call) && (call.Status != tool.Running || filter.Status != "") {
			s.streamRow(callRow(call))
			s.json(call, !indented)
		}
	}
	s.streamRow(callHeading())
	listed := map[string]tool.Status{}
	for _, call := range slices.Backward(latest.Items) {
		listed[call.ID] = call.Status
		show(call)
	}
	for events := mcpwire.NewEventReader(stream, maxEvent); s.err == nil; {
		var call admin.Call
		data, err := events.Next()
		if err == nil {
			err = json.Unmarshal(data, &call, rawjson.Tolerant)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return fmt.Errorf("the stream of calls ended (%w): the gateway stopped, the key was revoked, or this command fell behind", err)
		case listed[call.ID] != call.Status:
			show(call)
		}
	}
	return s.err
}

// streamRow has fixed columns, since the rows to come are not known.
func (s *screen) streamRow(cells []string) {
	s.say("%-19s  %-12s  %-28s  %-11s  %-8s  %s", cells[0], cells[1], cells[2], cells[3], cells[4], cells[5])
}
