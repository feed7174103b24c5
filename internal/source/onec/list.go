package onec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/httptool"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// An entry is a tool as the service lists it.
type entry struct {
	Description string `json:"description"`
	ReadOnly    bool   `json:"read_only"`
	Parameters  []struct {
		Name        string `json:"name"`
		Alias       string `json:"alias"`
		Type        string `json:"type"`
		Description string `json:"description"`
		Required    bool   `json:"required"`
	} `json:"parameters"`
}

// List withholds a tool that cannot be offered, and says why. It harms no other.
func (s *Source) List(ctx context.Context) (listed []tool.Definition, _ error) {
	entries, err := s.readTools(ctx)
	if limit := s.base.client.Limits().ToolsPerServer; len(entries) > limit {
		return nil, fmt.Errorf("it lists more tools than the tools_per_server limit of %d", limit)
	}
	places := map[string]int{}
	for _, raw := range entries {
		members := rawjson.Members(raw)
		name := members.Text("name")
		definition, err := define(name, raw)
		place, repeated := places[name]
		if repeated && name != "" {
			err = errors.New("another tool has the same name, so a call could run either; rename one in 1C")
		} else {
			place, places[name], listed = len(listed), len(listed), append(listed, tool.Definition{Name: name})
		}
		var meta rawjson.Object
		if alias := strings.TrimSpace(members.Text("alias")); alias != "" {
			meta = meta.With(tool.MetaAlias, rawjson.Quote(alias))
		}
		if err != nil {
			definition = httptool.Define(name, "", members.Text("description"), false, nil)
			meta = meta.With(tool.MetaWithheld, rawjson.Quote(err.Error()))
		}
		if meta != nil {
			definition = definition.With("_meta", meta.JSON())
		}
		listed[place].JSON = definition.JSON()
	}
	return listed, err
}

func (s *Source) readTools(ctx context.Context) ([]jsontext.Value, error) {
	reply, err := s.get(ctx, s.lists, toolsPath)
	switch tools := rawjson.Members(reply.JSON()).Get("tools"); {
	case err != nil:
		return nil, err
	case reply.OK() && tools.Kind() == '[':
		return rawjson.First(tools, s.base.client.Limits().ToolsPerServer+1), nil
	case reply.Status == http.StatusForbidden:
		return nil, tool.Mark(errors.New("give its user the role that opens the HTTP service: it answered "+complaint(reply)), tool.ErrRefused)
	case reply.Status == http.StatusNotFound:
		return nil, errors.New("check that the service is published, and that its address ends like /BASE/hs/toolgate: it answered " + complaint(reply))
	case reply.OK() && rawjson.TooDeep(reply.Body):
		return nil, rawjson.ErrTooDeep
	case reply.OK() && !readAnswer(reply).failed():
		return nil, errors.New(`its answer to GET /tools is not {"tools": […]}; check that its address ends like /BASE/hs/toolgate`)
	default:
		return nil, errors.New("it answered " + complaint(reply))
	}
}

func define(name string, raw jsontext.Value) (rawjson.Object, error) {
	var e entry
	if err := json.Unmarshal(raw, &e, rawjson.Tolerant); err != nil {
		if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
			err = fmt.Errorf("its entry in the list has a value of the wrong type at %q", misfit.JSONPointer)
		}
		return nil, err
	}
	table, err := e.table()
	return httptool.Define(name, "", e.Description, e.ReadOnly, table), err
}

// table returns parameters that can each be told by either of its names.
func (e entry) table() (httptool.Table, error) {
	var parameters []config.Parameter
	for i, p := range e.Parameters {
		kind := cmp.Or(p.Type, "string")
		switch namesake := func(other config.Parameter) bool { return strings.EqualFold(other.Name, p.Name) }; {
		case p.Name == "":
			return nil, fmt.Errorf("its parameter number %d has no name", i+1)
		case slices.ContainsFunc(parameters, namesake):
			return nil, fmt.Errorf("two of its parameters are named %q", p.Name)
		case !slices.Contains([]string{"string", "number", "integer", "boolean"}, kind):
			return nil, fmt.Errorf("its parameter %q has the type %q; use string, number, integer or boolean", p.Name, kind)
		}
		parameters = append(parameters, config.Parameter{
			Name: p.Name, Alias: strings.TrimSpace(p.Alias), Type: kind, Description: p.Description, Required: p.Required,
		})
	}
	table, _ := httptool.NewTable(parameters) // it replaces an alias that will not do
	for _, p := range table {
		if slices.ContainsFunc(table, func(other config.Parameter) bool { return other.Name != p.Name && other.Name == p.Alias }) {
			return nil, fmt.Errorf("the alias of its parameter %q is the name of another; choose a different alias", p.Name)
		}
	}
	return table, nil
}
