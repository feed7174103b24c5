package admin

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/gate"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// maxShownResult is as much of a result as a person is shown.
const maxShownResult = 64 << 10

// An Errand is a call that concerns people, in human words alone: one that
// waits or waited for a decision, or whose outcome is unknown.
type Errand struct {
	ID     string
	Status tool.Status
	// Agent, Server and Tool are titles. Agent is empty for an admin's own call.
	Agent, Server, Tool string
	// TriedBy is the admin who made the call by hand.
	TriedBy string
	// Trial is set if the agent is a throwaway one, whose rights nobody edits.
	Trial bool
	// Arguments are whole, or else nil: too long for a list, or no longer kept.
	Arguments *Value

	StartedAt, ExpiresAt time.Time
	// Outlook has its setback, in the gateway's own words, for admins alone.
	Outlook gate.Outlook
	// Twin is set if the agent has asked for the same in another call.
	Twin bool
	// Restored is set if it came back from a backup, and may have run after that was taken.
	Restored  bool
	DecidedBy string
	DecidedAt *time.Time
	NeedsLook bool
	// Rejection is the reason that a person gave.
	Rejection string
	// Result is what the tool answered. Lists leave it out.
	Result []Value
	// Detail is the gateway's own account of the outcome, for admins.
	Detail string
}

// An ErrandQuery asks for one errand.
type ErrandQuery struct {
	ID string
	// StateOnly is for one who has the arguments already, and asks no server.
	StateOnly bool
}

// Errand returns one errand with its result. It finds no other call of the log.
func (s *Service) Errand(ctx context.Context, in ErrandQuery) (Errand, error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return Errand{}, err
	}
	a, err := s.findErrand(ctx, in.ID)
	if err != nil {
		return Errand{}, err
	}
	if !in.StateOnly && a.Status == tool.Pending {
		s.Gate.CheckSession(ctx, a)
	}
	words := s.wordingFor(ctx, a.Tool)
	errand := s.viewErrand(a, words)
	if !in.StateOnly {
		errand.Arguments = words.arguments(argumentsOf(a))
	}
	if !a.Status.Final() || a.Status == tool.Rejected {
		return errand, nil
	}
	outcome, err := s.Log.Await(ctx, a.ID)
	if outcome.Result != nil {
		errand.Result = resultOf(outcome, words)
	} else if seesMachineNames(ctx) {
		errand.Detail = outcome.Reason
	}
	return errand, err
}

func (s *Service) findErrand(ctx context.Context, id string) (store.Approval, error) {
	c, err := s.Log.Get(ctx, id)
	if err != nil || c.Status == tool.Unknown {
		return store.Approval{Call: c}, err
	}
	return s.findApproval(ctx, id)
}

func (s *Service) viewErrand(a store.Approval, words wording) Errand {
	errand := Errand{
		ID: a.ID, Status: a.Status, TriedBy: a.Admin, StartedAt: a.StartedAt, ExpiresAt: a.ExpiresAt,
		Agent: cmp.Or(endedTrial(a.Agent), catalog.Humanise(a.Agent)), Server: catalog.Humanise(a.Tool.Server), Tool: catalog.Humanise(a.Tool.Name),
		DecidedBy: a.DecidedBy, DecidedAt: optional(a.DecidedAt), NeedsLook: a.NeedsLook, Twin: a.Twinned, Restored: a.Restored(), Trial: config.IsTrial(a.Agent),
	}
	if agent := words.snapshot.Agents[a.Agent]; agent != nil {
		errand.Agent = agent.Title()
	}
	if server := words.snapshot.Servers[a.Tool.Server]; server != nil {
		errand.Server = server.Title()
	}
	if words.tool != nil {
		errand.Tool = words.prose(words.tool.Title)
	}
	switch {
	case a.Status == tool.Rejected:
		errand.Rejection = call.RejectionOf(a.Call)
	case a.Status == tool.Pending && time.Now().After(a.ExpiresAt):
		errand.Status = tool.Expired // and not yet swept
	case (a.Status == tool.Pending || a.Status == tool.Approved) && a.WholeArguments != "":
		if errand.Outlook = s.Gate.Outlook(a); !words.exact {
			errand.Outlook.Setback = ""
		}
	}
	return errand
}

// argumentsOf returns them whole or not at all.
func argumentsOf(a store.Approval) jsontext.Value {
	if a.WholeArguments == "" && a.Status.Final() && a.Arguments.Whole() {
		return jsontext.Value(a.Arguments.Text)
	}
	return jsontext.Value(a.WholeArguments)
}

// resultOf returns what a tool said and what it gave as data, each once.
func resultOf(outcome call.Outcome, words wording) (parts []Value) {
	result := rawjson.Members(outcome.Result)
	if data := result.Get("structuredContent"); !rawjson.IsAbsent(data) && len(data) <= maxShownResult {
		parts = append(parts, words.result(data))
	} else if !rawjson.HasElements(result.Get("content")) && rawjson.IsAbsent(data) {
		return nil
	}
	answer := outcome.Answer(maxShownResult)
	text := strings.TrimSpace(strings.TrimSuffix(answer.Text, string(answer.Data)))
	asJSON := jsontext.Value(text)
	switch structured := (asJSON.Kind() == '{' || asJSON.Kind() == '[') && asJSON.IsValid(); {
	case text == "" || structured && parts != nil:
		return parts
	case structured:
		return []Value{words.result(asJSON)}
	case outcome.Status == tool.Error:
		text = words.prose(text)
	}
	return append([]Value{{Kind: Text, Text: text}}, parts...)
}

func seesMachineNames(ctx context.Context) bool { return Permit(ctx, store.Admin) == nil }
