package admin

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A Call is one row of the log.
type Call struct {
	ID           string      `json:"id"`
	Agent        string      `json:"agent"`
	Admin        string      `json:"admin,omitzero" doc:"The admin who made it by hand."`
	Conversation string      `json:"conversation,omitzero"`
	Door         string      `json:"door"`
	Server       string      `json:"server"`
	Tool         string      `json:"tool" doc:"A read that is no call of a tool has (prompt), (resource), (completion) or (subscription) here."`
	Subject      string      `json:"subject,omitzero" doc:"The prompt or the URI that a read was of, if the log keeps its arguments."`
	Status       tool.Status `json:"status"`
	Reason       string      `json:"reason,omitzero" doc:"The gateway's explanation, where the tool gave no result."`
	Rule         string      `json:"rule,omitzero" doc:"The rule that decided its right."`
	DecidedBy    string      `json:"decided_by,omitzero" doc:"Who approved or rejected it."`
	DecidedAt    *time.Time  `json:"decided_at,omitzero"`
	NeedsLook    bool        `json:"needs_look,omitzero" doc:"It may have changed data, and nobody has dismissed it."`
	StartedAt    time.Time   `json:"started_at"`
	FinishedAt   *time.Time  `json:"finished_at"`
	DurationMS   float64     `json:"duration_ms"`

	Arguments     jsontext.Value `json:"arguments,omitzero" doc:"The JSON itself if it is kept whole, and else a string of its beginning."`
	ArgumentsSize int            `json:"arguments_size" doc:"The size of the whole, in bytes."`
	Result        jsontext.Value `json:"result,omitzero" doc:"Like arguments."`
	ResultSize    int            `json:"result_size"`
}

// EndedWaiting reports whether a call with this outcome waited for a person, and ended before it could run.
func EndedWaiting(status tool.Status, decidedBy, reason string) bool {
	if status == tool.Denied { // most are denied at once, and never wait
		return decidedBy != "" || strings.HasSuffix(reason, call.Orphaned)
	}
	return status == tool.Rejected || status == tool.Expired || status == tool.Withdrawn
}

// ViewCall returns a row of the log as admins see it.
func ViewCall(c store.Call) Call {
	view := Call{
		ID: c.ID, Agent: c.Agent, Admin: c.Admin, Conversation: c.Conversation, Door: c.Door,
		Server: c.Tool.Server, Tool: c.Tool.Name, Subject: subjectOf(c), Status: c.Status, Reason: c.Reason,
		Rule: c.Rule, DecidedBy: c.DecidedBy, DecidedAt: optional(c.DecidedAt), NeedsLook: c.NeedsLook,
		StartedAt: c.StartedAt.UTC(), FinishedAt: optional(c.FinishedAt),
		Arguments: viewBody(c.Arguments), ArgumentsSize: c.Arguments.Size,
		Result: viewBody(c.Result), ResultSize: c.Result.Size,
	}
	if c.Status.Final() {
		view.DurationMS = milliseconds(c.FinishedAt.Sub(c.StartedAt))
	}
	return view
}

func viewBody(body store.Body) jsontext.Value {
	switch value := jsontext.Value(body.Text); {
	case body.Text == "":
		return nil
	case body.Whole() && value.IsValid():
		return value
	}
	return rawjson.Quote(body.Text)
}

// A CallFilter picks calls from the log.
type CallFilter struct {
	Paging
	ID           string    `query:"id"`
	Agent        string    `query:"agent"`
	Conversation string    `query:"conversation"`
	Server       string    `query:"server"`
	Tool         string    `query:"tool" doc:"Its name on its server."`
	Status       string    `query:"status" doc:"Such as ok, error, pending or denied."`
	NeedsLook    bool      `query:"needs_look" doc:"Only unknown outcomes that nobody has dismissed."`
	Since        time.Time `query:"since" doc:"Only calls that started then or later."`
	Until        time.Time `query:"until" doc:"Only calls that started before then."`
}

// Matches reports whether a call is among those that the filter picks.
func (f CallFilter) Matches(c Call) bool {
	fits := func(wanted, got string) bool { return wanted == "" || wanted == got }
	return fits(f.ID, c.ID) && fits(f.Agent, c.Agent) && fits(f.Conversation, c.Conversation) &&
		fits(f.Server, c.Server) && fits(f.Tool, c.Tool) && fits(f.Status, string(c.Status)) &&
		(c.NeedsLook || !f.NeedsLook) && !c.StartedAt.Before(f.Since) && (f.Until.IsZero() || c.StartedAt.Before(f.Until))
}

// permitted returns the filter as the store takes it, to someone who may read the log.
func (f CallFilter) permitted(ctx context.Context) (store.CallFilter, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return store.CallFilter{}, err
	}
	if f.Status != "" && !slices.Contains(tool.Statuses(), tool.Status(f.Status)) {
		return store.CallFilter{}, fault.New(fault.Invalid, "There is no status %q. The statuses are %v.", f.Status, tool.Statuses())
	}
	return store.CallFilter{
		ID: call.Storable(f.ID), Agent: call.Storable(f.Agent), Conversation: call.Storable(f.Conversation),
		Server: call.Storable(f.Server), Tool: call.Storable(f.Tool), Before: call.Storable(f.Cursor),
		Status: tool.Status(f.Status), NeedsLook: f.NeedsLook, Since: f.Since, Until: f.Until,
	}, nil
}

// Calls returns a page of the log, newest first.
func (s *Service) Calls(ctx context.Context, in CallFilter) (page Page[Call], err error) {
	filter, err := in.permitted(ctx)
	if err != nil {
		return page, err
	}
	calls, err := store.Get(ctx, s.DB, func(tx *store.Tx) ([]store.Call, error) { return tx.Calls(filter, in.Limit+1) })
	return pageFrom(calls, in.Paging, func(c store.Call) (string, Call) { return c.ID, ViewCall(c) }), err
}

// Dismiss records that someone has looked into an unknown outcome. An operator
// gets back nothing of the call but its id.
func (s *Service) Dismiss(ctx context.Context, in Identified) (Call, error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return Call{}, err
	}
	if err := s.Log.Dismiss(ctx, in.ID, actorOf(ctx)); err != nil {
		return Call{}, err
	}
	c, err := s.Log.Get(ctx, in.ID)
	if !seesMachineNames(ctx) {
		return Call{ID: c.ID}, err
	}
	return ViewCall(c), err
}

// A Trial is a call that an admin makes by hand. It really runs.
type Trial struct {
	Tool         string         `json:"tool" doc:"SERVER/TOOL"`
	Arguments    jsontext.Value `json:"arguments,omitzero"`
	Agent        string         `json:"agent,omitzero" doc:"Call it under this agent's rights. Left out, no grant applies."`
	Conversation string         `json:"conversation,omitzero"`
	Context      jsontext.Value `json:"context,omitzero"`
	NoHold       bool           `json:"no_hold,omitzero" doc:"Answer pending at once if it must wait for a person."`
}

// Try calls a tool through the gate, and logs it under the admin's name.
func (s *Service) Try(ctx context.Context, in Post[Trial]) (call.Answer, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return call.Answer{}, err
	}
	ref, ok := tool.ParseRef(in.Body.Tool)
	if !ok {
		return call.Answer{}, fault.New(fault.Invalid, "Name the tool as SERVER/TOOL, not as %q.", in.Body.Tool)
	}
	if _, err := find("server", s.Catalog.Snapshot().Servers, ref.Server); err != nil && ref.Server != tool.FlowServer {
		return call.Answer{}, err
	}
	gone := make(chan struct{})
	if in.Body.NoHold {
		close(gone)
	} else {
		defer close(gone) // the gate waits for that once it has given an outcome
	}
	outcome, err := s.Gate.Try(ctx, actorOf(ctx), in.Body.Agent, ref, gate.Request{
		Door:         "admin",
		Conversation: conversation.Ref{ID: in.Body.Conversation, Context: in.Body.Context},
		Arguments:    in.Body.Arguments,
		Gone:         gone,
	})
	return outcome.Answer(s.Catalog.Limits().ModelTextSize), err
}
