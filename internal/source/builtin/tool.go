package builtin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// A Tool is one that the gateway runs itself.
type Tool struct {
	Name string
	// Title is for people, and Description for models.
	Title       Words
	Description string
	// Parameters are all that rules, presets and approvers may meet.
	Parameters []Parameter
	ReadOnly   bool
	// Fit, if set, tailors the tool to an agent. It is asked once for each
	// snapshot, and must go by its argument alone.
	Fit func(Agent) tool.Fit
	// Run answers a call that has passed the gate. What a model should read of a failure
	// is a [Failure]; an error means what it does in [tool.Session.Call].
	Run func(context.Context, Call) (tool.Result, error)
	// Poll and Cancel are those of [tool.JobSource], for a tool whose result may be a job.
	Poll   func(ctx context.Context, job string) (_ tool.Result, done bool, _ error)
	Cancel func(ctx context.Context, job string) error
}

// Words say one thing in each language of the console.
type Words struct{ EN, RU, UK string }

func (w Words) in(language string) string {
	return cmp.Or(map[string]string{"ru": w.RU, "uk": w.UK}[language], w.EN)
}

// An Agent is one that a tool is fitted to.
type Agent struct {
	Name string
	Spec config.Agent
	// Presets are those that its grant gives this tool.
	Presets map[string]jsontext.Value
	// All has every agent by name.
	All map[string]config.Agent
}

// A Parameter is one argument of a tool.
type Parameter struct {
	Name        string
	Title       Words
	Description string
	// Schema is the rest of its JSON Schema, such as {"type":"string"}.
	Schema   string
	Required bool
}

// OneOf narrows a parameter to some names, and tells the model what each stands for.
func (p Parameter) OneOf(descriptions map[string]string) Parameter {
	names, lines := slices.Sorted(maps.Keys(descriptions)), []string{p.Description}
	for _, name := range names {
		if description := strings.TrimSpace(descriptions[name]); description != "" {
			lines = append(lines, name+": "+description)
		}
	}
	p.Description, p.Schema = strings.Join(lines, "\n"), fmt.Sprintf(`{"type":"string","enum":%s}`, rawjson.Strings(names))
	return p
}

// InputSchema returns the schema that takes these parameters and no others.
func InputSchema(parameters ...Parameter) jsontext.Value { return inputSchema(parameters, "") }

func inputSchema(parameters []Parameter, language string) jsontext.Value {
	var properties rawjson.Object
	var required []string
	for _, p := range parameters {
		properties = properties.With(p.Name, rawjson.Members(jsontext.Value(p.Schema)).
			With("title", rawjson.Quote(p.Title.in(language))).
			With("description", rawjson.Quote(p.Description)).JSON())
		if p.Required {
			required = append(required, p.Name)
		}
	}
	input := rawjson.Object{}.With("type", rawjson.Quote("object")).With("properties", properties.JSON())
	if len(required) > 0 {
		input = input.With("required", rawjson.Strings(required))
	}
	return input.With("additionalProperties", jsontext.Value("false")).JSON()
}

func (t Tool) definition(language string) tool.Definition {
	return tool.Definition{Name: t.Name, JSON: rawjson.Object{}.
		With("name", rawjson.Quote(t.Name)).
		With("title", rawjson.Quote(t.Title.in(language))).
		With("description", rawjson.Quote(t.Description)).
		With("inputSchema", inputSchema(t.Parameters, language)).
		With("annotations", rawjson.Object{}.With("readOnlyHint", strconv.AppendBool(nil, t.ReadOnly)).JSON()).JSON()}
}
