package admin

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// briefText bounds the words that a list has about one item.
const briefText = 300

// failures are the ends of a call that neither a person nor the agent chose.
var failures = []tool.Status{tool.Error, tool.Unknown, tool.Denied, tool.Expired, tool.Invalid, tool.Limited, tool.Unavailable}

// A CallSearch picks calls from the log.
type CallSearch struct {
	CallFilter
	Failed bool `query:"failed" doc:"Only calls that ended as error, unknown, denied, expired, invalid, limited or unavailable."`
}

// A BriefCall is a row of the log without its arguments and its result.
type BriefCall struct {
	ID           string      `json:"id"`
	StartedAt    time.Time   `json:"started_at"`
	Agent        string      `json:"agent"`
	Conversation string      `json:"conversation,omitzero"`
	Tool         string      `json:"tool" doc:"SERVER/TOOL"`
	Status       tool.Status `json:"status"`
	DurationMS   float64     `json:"duration_ms"`
	Why          string      `json:"why,omitzero" doc:"The beginning of the gateway's reason, or of the tool's error."`
}

// BriefCalls searches the log with bounded work, so a short page may still have a next.
func (s *Service) BriefCalls(ctx context.Context, in CallSearch) (page Page[BriefCall], _ error) {
	filter, err := in.permitted(ctx)
	if err != nil {
		return page, err
	}
	statuses := []tool.Status{filter.Status}
	if in.Failed && filter.Status == "" {
		statuses = failures
	} else if in.Failed && !slices.Contains(failures, filter.Status) {
		return page, fault.At("failed", "leaves out the status %s; give one of the two", filter.Status)
	}
	found, err := store.Get(ctx, s.DB, func(tx *store.Tx) (store.Found, error) { return searchEach(tx, filter, statuses, in.Limit) })
	if found.Next != "" {
		page.Next = &found.Next
	}
	for _, c := range found.Calls {
		page.Items = append(page.Items, viewBriefly(c))
	}
	return page, err
}

// searchEach merges a search for each status, since the log's index orders the calls of one.
func searchEach(tx *store.Tx, filter store.CallFilter, statuses []tool.Status, limit int) (all store.Found, _ error) {
	for _, filter.Status = range statuses {
		found, err := tx.SearchCalls(filter, limit)
		if err != nil {
			return all, err
		}
		all.Calls, all.Next = append(all.Calls, found.Calls...), max(all.Next, found.Next)
	}
	// Past where the first of them stopped there would be gaps.
	all.Calls = slices.DeleteFunc(all.Calls, func(c store.Call) bool { return c.ID < all.Next })
	slices.SortFunc(all.Calls, func(a, b store.Call) int { return strings.Compare(b.ID, a.ID) })
	if len(all.Calls) > limit {
		all.Calls, all.Next = all.Calls[:limit], all.Calls[limit-1].ID
	}
	return all, nil
}

func viewBriefly(c store.Call) BriefCall {
	whole, why := ViewCall(c), c.Reason
	if why == "" && c.Status == tool.Error {
		why = cmp.Or(firstText(whole.Result), c.Result.Text)
	}
	return BriefCall{
		ID: c.ID, StartedAt: whole.StartedAt, Agent: c.Agent, Conversation: c.Conversation,
		Tool: c.Tool.String(), Status: c.Status, DurationMS: whole.DurationMS, Why: tool.Clip(why, briefText),
	}
}

// firstText returns that of a result's first block, if the log keeps the result whole.
func firstText(result jsontext.Value) string {
	if blocks := rawjson.First(rawjson.Members(result).Get("content"), 1); len(blocks) > 0 {
		return rawjson.Members(blocks[0]).Text("text")
	}
	return ""
}

// A WholeCall is all that the log keeps of a call.
type WholeCall struct {
	Call
	Context jsontext.Value `json:"context,omitzero" doc:"Its conversation's context; like arguments."`
}

// WholeCall returns one call of the log.
func (s *Service) WholeCall(ctx context.Context, in Identified) (WholeCall, error) {
	logged, err := s.LoggedCall(ctx, in)
	return WholeCall{ViewCall(logged.Call), viewBody(logged.Context)}, err
}
