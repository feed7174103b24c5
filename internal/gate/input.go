package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/mcpwire"
	"toolgate/internal/policy"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// Go runs a call that outlives its HTTP request, so that a stop waits for it.
// It reports false if the gate has stopped.
func (g *Gate) Go(work func()) bool {
	b := &g.background
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.stopped {
		b.work.Go(work)
	}
	return !b.stopped
}

// limitTime bounds the sending of c, and lets its server ask what the caller can answer.
func (p *passage) limitTime(ctx context.Context, c *tool.Call) (_ context.Context, end func()) {
	p.gate.noteDeadline(p.snapshot.CallTimeout(p.server))
	if p.request.Client.inputsFor(p.server) == 0 {
		return context.WithTimeoutCause(ctx, p.snapshot.CallTimeout(p.server).Std(), errDeadline)
	}
	q := &inquiry{gate: p.gate, server: p.server, agent: p.row.Agent, client: p.request.Client, obstacle: p.obstacle}
	return q.begin(ctx, p.snapshot, c)
}

// obstacle checks a call that is under way as an approved one is checked before it runs.
func (p *passage) obstacle(now *catalog.Snapshot) Obstacle {
	known := p.request.Conversation.Context
	if p.conversation != nil {
		known = p.conversation.Context
	}
	obstacle := obstacleTo(store.Approval{
		Call: p.row, KeyHash: p.keyHash, Address: addressOf(p.server), Definition: p.tool.Digest(),
		WholeArguments: string(p.request.Arguments), WholeContext: string(known),
	}, now)
	if obstacle != "" || p.grant == nil { // with no grant at hand, a person has approved it
		return obstacle
	}
	facts := &policy.Facts{Agent: p.row.Agent, Arguments: p.request.Arguments, Context: known, Now: now.Now()}
	if now.Agents[p.row.Agent].Grants.For(p.row.Tool).Decide(facts).Right != tool.Allow {
		return RightTaken
	}
	return ""
}

func asksToSample(questions jsontext.Value) bool {
	return slices.ContainsFunc(rawjson.Members(questions), func(question rawjson.Member) bool {
		return rawjson.Members(question.Value).Text("method") == mcpwire.MethodSample
	})
}

// wantsInput reports whether a server stopped a call for want of something from its caller.
func wantsInput(err error) bool {
	e, isWire := errors.AsType[*mcpwire.Error](err)
	return errors.Is(err, tool.ErrUnanswered) || isWire && (e.Code == mcpwire.CodeMissingCapability || e.Code == mcpwire.CodeVisitRequired)
}

// withoutInput words the outcome of such a call.
func (p *passage) withoutInput(err error) call.Outcome {
	connection, title := p.server.Connection, p.serverTitle()
	e, _ := errors.AsType[*mcpwire.Error](err)
	if errors.Is(err, tool.ErrUnanswered) {
		return p.because(connection.Explain(err), p.outcome(tool.Error, "%s asked the caller for input and got none, so it did not finish the call.", title))
	}
	unmet := &mcpwire.Error{Code: e.Code, Message: connection.Explain(errors.New(e.Message)), Data: connection.Redactor.JSON(e.Data)}
	data := rawjson.Members(unmet.Data)
	var outcome call.Outcome
	switch {
	case e.Code == mcpwire.CodeVisitRequired:
		var addresses []string
		const maxVisits = 10 // a person opens no more
		for _, visit := range rawjson.First(data.Get("elicitations"), maxVisits) {
			addresses = append(addresses, rawjson.Members(visit).Text("url"))
		}
		outcome = p.because(unmet.Message+" "+strings.Join(addresses, " "), p.outcome(tool.Error, "%s wants the user to open a page first. Repeat the call after that.", title))
	case !p.server.Spec.Sampling && mcpwire.InputsIn(data.Get("requiredCapabilities"))&mcpwire.AllSampling != 0:
		return p.outcome(tool.Error, `%s wants to use the caller's model, so it did not finish the call. Do not repeat it: the gateway's admin must give the server "sampling: true" first.`, title)
	default:
		outcome = p.because(unmet.Message, p.outcome(tool.Error, "%s needs input that this caller cannot give, or the caller had gone, so it did not finish the call.", title))
	}
	outcome.Unmet = unmet
	return outcome
}
