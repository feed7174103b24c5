package admin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/chat"
	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// maxLines is how much of a chat is shown at a time.
	maxLines = 200
	// maxLineValue bounds a call's arguments, and its result, in a chat. The log has more.
	maxLineValue = 8 << 10
)

// Speakers are the agents that a person can chat with.
type Speakers struct {
	Hosted []Profile
	// HasModel is set if there is any model to host an agent on.
	HasModel bool
}

// Speakers lists the hosted agents by title.
func (s *Service) Speakers(ctx context.Context, _ struct{}) (Speakers, error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return Speakers{}, err
	}
	snapshot := s.Catalog.Snapshot()
	var all Speakers
	for _, model := range snapshot.Models {
		all.HasModel = all.HasModel || model.Spec.Chats()
	}
	for _, agent := range snapshot.Permanent {
		if snapshot.Models[agent.Spec.Model] != nil {
			all.Hosted = append(all.Hosted, profileOf(ctx, snapshot, agent))
		}
	}
	slices.SortFunc(all.Hosted, func(a, b Profile) int { return cmp.Or(byTitle(a.Title, b.Title), cmp.Compare(a.Handle, b.Handle)) })
	return all, nil
}

// A Dialogue is a chat in human words, fit for an operator's eyes.
type Dialogue struct {
	Chat
	Lines []Line
	// Earlier is set if lines before these are left out.
	Earlier  bool
	Speaking bool
	// Stranded is set if the agent has tools that its model cannot call.
	Stranded bool
	// Trial is set for a throwaway agent.
	Trial *TrialPlan
}

// A Line is one entry of a dialogue.
type Line struct {
	Seq  int
	Role chat.Role
	// Text is what was said, a grant's line while its call runs, or for an admin the cause of a failure.
	Text string
	// Unheard is the rest of a spoken reply that was interrupted.
	Unheard string
	// MovedTo is the node that a call has moved the conversation to.
	MovedTo string

	// The rest is a call's. Tool is empty if the model asked for what it does not have.
	CallID, Tool, Node string
	Status             tool.Status
	TookMS             float64
	Arguments          Value
	Result             []Value
	// Approval is set if a person was asked.
	Approval *Errand
}

// A DialogueQuery asks for the end of a chat, or for the lines before one.
type DialogueQuery struct {
	ChatRef
	Before int
}

// Dialogue returns one of the asker's chats.
func (s *Service) Dialogue(ctx context.Context, in DialogueQuery) (Dialogue, error) {
	agent, c, err := s.ownChat(ctx, in.ChatRef)
	if err != nil {
		return Dialogue{}, err
	}
	snapshot := s.Catalog.Snapshot()
	d := Dialogue{
		Chat: viewChat(ctx, agent, c), Speaking: in.Before == 0 && s.Host.Speaking(c.ChatID),
		Stranded: snapshot.Stranded(agent), Trial: planOf(snapshot, agent),
	}
	entries, err := s.Host.Entries(ctx, c.ChatID, 0)
	if err != nil {
		return d, err
	}
	entries = slices.DeleteFunc(entries, func(e chat.Entry) bool { return e.Role == chat.Outcome || in.Before > 0 && e.Seq >= in.Before })
	if d.Earlier = len(entries) > maxLines; d.Earlier {
		entries = entries[len(entries)-maxLines:]
	}
	approvals, err := s.approvalsAmong(ctx, agent.Name, entries)
	for _, e := range entries {
		d.Lines = append(d.Lines, s.viewLine(ctx, agent, e, approvals[e.CallID]))
		delete(approvals, e.CallID) // a repeat joins the first call, which is decided once
	}
	return d, err
}

func planOf(snapshot *catalog.Snapshot, agent *catalog.Agent) *TrialPlan {
	if !config.IsTrial(agent.Name) {
		return nil
	}
	plan := new(TrialPlan)
	if model := snapshot.Models[agent.Spec.Model]; model != nil {
		plan.Model = model.Title()
	}
	for ref, grant := range agent.Grants {
		if t := snapshot.Tool(ref); t != nil {
			plan.Tool, plan.Right = t.Title, grant.Right
		}
	}
	return plan
}

func (s *Service) approvalsAmong(ctx context.Context, agent string, entries []chat.Entry) (map[string]*store.Approval, error) {
	var ids []string
	for _, e := range entries {
		if e.CallID != "" {
			ids = append(ids, e.CallID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := store.Get(ctx, s.DB, func(tx *store.Tx) ([]store.Approval, error) {
		return tx.BriefApprovals(store.ApprovalFilter{Agent: agent}, ids, maxListedArguments, len(ids))
	})
	byID := map[string]*store.Approval{}
	for _, a := range rows {
		byID[a.ID] = &a
	}
	return byID, err
}

func (s *Service) viewLine(ctx context.Context, agent *catalog.Agent, e chat.Entry, approval *store.Approval) Line {
	line := Line{Seq: e.Seq, Role: e.Role}
	switch {
	case e.Role == chat.Failure && !seesMachineNames(ctx):
	case e.Role != chat.Call:
		line.Text, line.Unheard = e.Text, e.Unheard
	case e.Edge && e.Status == tool.OK:
		to := strings.TrimPrefix(e.Function, tool.FlowServer+"__")
		if edge := agent.WholeMenu().Edge(e.Function); edge != nil { // a long name is shortened
			to = edge.To
		}
		line.MovedTo = agent.NodeTitle(to)
	default:
		ref, _ := tool.ParseRef(e.Tool)
		words := s.wordingFor(ctx, ref)
		if tool.IsBuiltIn(ref.Server) && words.tool != nil {
			e.Title = words.tool.Title // in the reader's language
		}
		line.Tool, line.Node, line.Status, line.TookMS = words.prose(e.Title), agent.NodeTitle(e.Node), e.Status, e.TookMS
		line.Arguments = written(e.Arguments, words.arguments)
		if words.exact {
			line.CallID, line.Tool = e.CallID, cmp.Or(line.Tool, tool.Clip(e.Function, maxLabel))
		} else if line.Arguments.Kind == Text {
			line.Arguments = Value{Kind: Group} // text that is not laid out has the arguments' names
		}
		line.Result = words.told(e)
		if e.Status == tool.Running {
			line.Text = e.Say
		}
		if approval != nil {
			line.Approval = new(s.viewErrand(*approval, words))
			line.Approval.Arguments, line.Status = words.arguments(argumentsOf(*approval)), line.Approval.Status
		}
	}
	return line
}

// told returns a call's result. The gateway's own word to a model names functions, and is for admins.
func (w wording) told(e chat.Entry) []Value {
	switch {
	case e.Returned() == "" || !e.Status.Final() || e.Status == tool.Rejected:
		return nil
	case e.Status != tool.OK && !w.exact:
		return nil
	}
	return []Value{written(e.Returned(), func(raw jsontext.Value) *Value { return new(w.result(raw)) })}
}

// written lays out a text that is a JSON object or list of a fair size, and clips any other.
func written(text string, layOut func(jsontext.Value) *Value) Value {
	text = cmp.Or(strings.TrimSpace(text), "{}")
	switch raw := jsontext.Value(text); {
	case len(text) > maxLineValue:
		text = tool.Shorten(text, maxLineValue)
	case (raw.Kind() == '{' || raw.Kind() == '[') && raw.IsValid():
		return *layOut(raw)
	}
	return Value{Kind: Text, Text: text}
}
