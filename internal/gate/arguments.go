package gate

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/policy"
	"toolgate/internal/rawjson"
)

// shapeArguments makes the request's arguments final, or says why the call
// cannot run. It refuses what two parsers could read differently, so that the
// server acts on the arguments that were judged and logged.
func (p *passage) shapeArguments() (refusal string) {
	arguments := jsontext.Value(bytes.TrimSpace(rawjson.TrimBOM(p.request.Arguments)))
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = jsontext.Value("{}")
	}
	p.request.Arguments = arguments
	object, err := rawjson.ParseStrictObject(arguments, p.snapshot.Settings.Limits.JSONDepth)
	if err != nil {
		return p.misfit(fmt.Errorf("they must be one JSON object: %w", err))
	}
	if p.tool.Withheld != "" {
		return "The tool is withheld, so the call did not run: " + p.tool.Withheld
	}
	if p.grant != nil && len(p.grant.Presets) > 0 {
		if object, err = p.grant.Preset(object, p.tool.Arguments(), p.conversation.Context); err != nil {
			return fmt.Sprintf("The call did not run: %v; the arguments cannot.", err)
		}
		p.request.Arguments = object.JSON()
	}
	if err := p.validate(); err != nil {
		return p.misfit(err)
	}
	return ""
}

// misfit words a refusal whose cause may quote the arguments.
func (p *passage) misfit(cause error) string {
	p.cause = ": " + cause.Error()
	return "The arguments do not fit, so the call did not run" + p.cause
}

func (p *passage) validate() error {
	if p.grant != nil && (len(p.grant.Rules) > 0 || p.grant.MayConfirm()) {
		if err := policy.CheckLookalikes(p.request.Arguments, p.tool.Arguments()); err != nil {
			return err
		}
	}
	schema, err := p.tool.Schema()
	if err != nil {
		return err
	}
	return schema.Validate(p.request.Arguments)
}
