package builtin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// EndCall returns the tool that hangs up.
func EndCall() Tool {
	return Tool{
		Name:  tool.EndCall,
		Title: Words{EN: "End the call", RU: "Завершить звонок", UK: "Завершити дзвінок"},
		Description: "Hangs up. Call it when the caller has said goodbye or needs nothing more. " +
			"Say your own goodbye before calling it, since you cannot speak afterwards.",
		Run: func(_ context.Context, call Call) (tool.Result, error) {
			return act(call, tool.Action{Type: tool.EndCall}, "The call is ending. Say nothing more.")
		},
	}
}

// TransferCall returns the tool that hands the caller to someone else. Its `to` is a
// name from the agent's transfers, or else a preset. The gate puts the address that a
// name stands for in `destination`, so that is what an approver sees and what runs.
func TransferCall() Tool {
	to := Parameter{
		Name: "to", Title: Words{EN: "To", RU: "Кому", UK: "Кому"}, Description: "Who takes the call over.",
		Schema: `{"type":"string"}`, Required: true,
	}
	destination := Parameter{
		Name: "destination", Title: Words{EN: "Number or address", RU: "Номер или адрес", UK: "Номер або адреса"},
		Description: "What the name in `to` stands for. The gateway fills it in.", Schema: `{"type":"string"}`,
	}
	return Tool{
		Name:  tool.TransferCall,
		Title: Words{EN: "Transfer the call", RU: "Перевести звонок", UK: "Перевести дзвінок"},
		Description: "Hands the caller over to a person. Call it when they ask for one, or when you cannot help. " +
			"Tell them before calling it, since you cannot speak afterwards.",
		Parameters: []Parameter{to, destination},
		Fit:        func(agent Agent) tool.Fit { return fitTransfer(agent, to) },
		Run:        transfer,
	}
}

func fitTransfer(agent Agent, to Parameter) tool.Fit {
	transfers, preset := agent.Spec.Transfers, agent.Presets[to.Name] != nil
	switch {
	case agent.Presets["destination"] != nil:
		return tool.Fit{Withheld: "the gateway fills in its `destination`; preset `to` instead."}
	case !preset && len(transfers) == 0:
		return tool.Fit{Withheld: "it has nowhere to send a call. List the agent's `transfers`, or preset `to`."}
	case !preset:
		descriptions := map[string]string{}
		for name, t := range transfers {
			descriptions[name] = t.Description
		}
		to = to.OneOf(descriptions)
	}
	return tool.Fit{InputSchema: InputSchema(to), Complete: func(arguments jsontext.Value) (jsontext.Value, error) {
		object := rawjson.Members(arguments).Without("destination")
		name := object.Text("to")
		if listed, found := transfers[name]; found {
			return object.With("destination", rawjson.Quote(listed.To)).JSON(), nil
		}
		if !preset {
			return nil, fmt.Errorf("the agent has no transfer %q", name)
		}
		if err := config.CheckDestination(name); err != nil {
			return nil, fmt.Errorf("the owner's preset of `to` %w", err)
		}
		return object.JSON(), nil
	}}
}

func transfer(_ context.Context, call Call) (tool.Result, error) {
	arguments := rawjson.Members(call.Arguments)
	return act(call, tool.Action{Type: tool.TransferCall, To: cmp.Or(arguments.Text("destination"), arguments.Text("to"))},
		"The call is being transferred. Say nothing more now. If the conversation goes on, the transfer has failed: say so, and offer other help.")
}

func act(call Call, action tool.Action, text string) (tool.Result, error) {
	if askDepth(call.Conversation) > 0 {
		return Failure("You are answering another agent, so there is no phone call here. Answer it in words."), nil
	}
	data, err := json.Marshal(map[string]tool.Action{"action": action}, rawjson.Tolerant)
	return tool.Result{JSON: mcpwire.TextResult(text).With("structuredContent", data).JSON()}, err
}
