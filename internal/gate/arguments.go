package gate

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/policy"
	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

// shapeArguments makes the request's arguments final, or says why the call
// cannot run. It refuses what two parsers could read differently, so that the
// server acts on the arguments that were judged and logged. Aliases are undone
// and slips mended first, so neither can get past a preset or a rule.
func (p *passage) shapeArguments() (refusal string) {
	if p.agent != nil {
		p.tool = p.agent.Fitted(p.tool)
	}
	if refusal := p.fitArguments(); refusal != "" {
		return refusal
	}
	completed, err := p.tool.Complete(p.request.Arguments)
	if err != nil {
		return p.misfit(err)
	}
	p.request.Arguments = completed
	return ""
}

func (p *passage) fitArguments() (refusal string) {
	p.request.Arguments = unwrap(p.request.Arguments)
	object, err := p.parse()
	if err != nil {
		return p.misfit(err)
	}
	if p.tool.Withheld != "" {
		return "The tool is withheld, so the call did not run: " + p.tool.Withheld
	}
	input, err := p.tool.Schema()
	if err == nil && input.HasOtherNames() {
		object, err = p.reshape(input.Restore(p.request.Arguments))
	}
	if err != nil {
		return p.misfit(err)
	}

	own := p.request.Arguments // without the presets, which are the owner's and have no slips
	if refusal := p.preset(object); refusal != "" {
		return refusal
	}
	invalid := p.validate(input)
	if invalid == nil {
		return ""
	}
	mended, err := input.MendSlips(own)
	if bytes.Equal(mended, own) {
		return p.misfit(invalid)
	}
	if object, err = p.reshape(mended, err); err != nil {
		return p.misfit(err)
	}
	if refusal := p.preset(object); refusal != "" {
		return refusal
	}
	if err := p.validate(input); err != nil {
		return p.misfit(err)
	}
	return ""
}

// unwrap reads no arguments as {}, and an object that was sent as a string as that object.
func unwrap(arguments jsontext.Value) jsontext.Value {
	arguments = bytes.TrimSpace(rawjson.TrimBOM(arguments))
	if arguments.Kind() == '"' && arguments.IsValid() {
		if inner := jsontext.Value(bytes.TrimSpace([]byte(rawjson.Unquote(arguments)))); len(inner) == 0 || inner.Kind() == '{' {
			arguments = inner
		}
	}
	if len(arguments) == 0 || string(arguments) == "null" {
		return jsontext.Value("{}")
	}
	return arguments
}

func (p *passage) parse() (rawjson.Object, error) {
	object, err := rawjson.ParseStrictObject(p.request.Arguments, p.snapshot.Settings.Limits.JSONDepth)
	if err != nil {
		return nil, fmt.Errorf("they must be one JSON object: %w", err)
	}
	return object, nil
}

// reshape holds rewritten arguments to the same bounds as those that were sent.
func (p *passage) reshape(arguments jsontext.Value, err error) (rawjson.Object, error) {
	if err != nil {
		return nil, err
	}
	p.request.Arguments = arguments
	return p.parse()
}

func (p *passage) preset(arguments rawjson.Object) (refusal string) {
	if p.grant == nil || len(p.grant.Presets) == 0 {
		return ""
	}
	arguments, err := p.grant.Preset(arguments, p.tool.Arguments(), p.conversation.Context)
	if err != nil {
		return fmt.Sprintf("The call did not run: %v; the arguments cannot.", err)
	}
	p.request.Arguments = arguments.JSON()
	return ""
}

// misfit words a refusal whose cause may quote the arguments.
func (p *passage) misfit(cause error) string {
	p.cause = ": " + cause.Error()
	return "The arguments do not fit, so the call did not run" + p.cause
}

func (p *passage) validate(input *schema.Schema) error {
	if p.grant != nil && (len(p.grant.Rules) > 0 || p.grant.MayConfirm()) {
		if err := policy.CheckLookalikes(p.request.Arguments, p.tool.Arguments()); err != nil {
			return err
		}
	}
	err := input.Validate(p.request.Arguments)
	if err != nil && p.agent != nil && !p.request.OwnNames {
		if legend := input.Legend(err); legend != "" {
			return fmt.Errorf("%w (%s)", err, legend)
		}
	}
	if checker, ok := p.server.Connection.Source.(tool.ArgumentChecker); ok && err == nil {
		return checker.CheckArguments(p.tool.Ref.Name, p.request.Arguments)
	}
	return err
}
