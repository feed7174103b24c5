package api

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/door"
	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// statusCodes let a client that does not know a status treat it by its HTTP code.
var statusCodes = map[tool.Status]int{
	tool.OK:          http.StatusOK,
	tool.Error:       http.StatusOK,
	tool.Running:     http.StatusAccepted,
	tool.Denied:      http.StatusForbidden,
	tool.Withdrawn:   http.StatusForbidden,
	tool.Invalid:     http.StatusUnprocessableEntity,
	tool.Limited:     http.StatusTooManyRequests,
	tool.Unknown:     http.StatusBadGateway,
	tool.Unavailable: http.StatusServiceUnavailable,
}

type toolList struct {
	Tools    []jsontext.Value `json:"tools"`
	Warnings []string         `json:"warnings"`
}

func (d *Door) listTools(w http.ResponseWriter, r *http.Request, key store.Key) error {
	if format := r.URL.Query().Get("format"); format != "" && format != "mcp" {
		return fault.New(fault.Invalid, "There is no format %q. Ask for mcp.", format)
	}
	agent, err := d.Catalog.Snapshot().AgentOf(key)
	if err != nil {
		return err
	}
	var list toolList
	for _, t := range agent.Tools() {
		list.Tools = append(list.Tools, t.Listed().JSON())
	}
	return respond(w, http.StatusOK, list)
}

func (d *Door) callTool(w http.ResponseWriter, r *http.Request, key store.Key) error {
	arguments, err := door.ReadBody(w, r, d.Catalog.Limits().RequestSize)
	if err != nil {
		return err
	}
	// A caller that hangs up has not asked to stop, and the log should tell how it ended.
	ctx := context.WithoutCancel(r.Context())
	outcome, err := d.Gate.Call(ctx, key, r.PathValue("function"), gate.Request{Door: "api", Conversation: door.Conversation(r), Arguments: arguments})
	if err != nil {
		return err
	}
	return d.answer(w, outcome)
}

func (d *Door) getOutcome(w http.ResponseWriter, r *http.Request, key store.Key) error {
	outcome, err := d.Gate.Outcome(r.Context(), key, r.PathValue("id"))
	if err != nil {
		return err
	}
	return d.answer(w, outcome)
}

func (d *Door) answer(w http.ResponseWriter, outcome call.Outcome) error {
	return respond(w, statusCodes[outcome.Status], outcome.Answer(d.Catalog.Limits().ModelTextSize))
}
