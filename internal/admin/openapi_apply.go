package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/openapi"
	"toolgate/internal/store"
)

// An Import is what became of the operations in a server's spec.
type Import struct {
	Server     string    `json:"server"`
	URL        string    `json:"url,omitzero" doc:"The server's url, if the spec gave it."`
	Operations int       `json:"operations"`
	Tools      int       `json:"tools" doc:"How many operations became tools."`
	Skipped    []Skipped `json:"skipped" doc:"The rest, by their reason."`
	Noted      int       `json:"noted" doc:"How many tools differ from the spec; POST /openapi says how."`
	Warning    string    `json:"warning,omitzero"`

	written map[string]config.Tool // the server's tools that are not from the spec
}

// Skipped are the operations that have no tool for one reason.
type Skipped struct {
	Reason string   `json:"reason"`
	Names  []string `json:"names"`
}

const writtenByHand = "the server has a tool of that name already"

// importSpecs replaces each server's spec with its tools. It may fetch, so it
// runs before the change, which holds up every other.
func (s *Service) importSpecs(ctx context.Context, document *config.Document) (imports []Import, _ error) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(document.Servers)), config.Server.Imports) {
		return nil, nil
	}
	if err := cmp.Or(Permit(ctx, store.Admin), fault.Refuse(document.Check())); err != nil {
		return nil, err
	}
	stored, err := store.Get(ctx, s.DB, (*store.Tx).Config)
	if err != nil {
		return nil, err
	}
	var problems []fault.Detail
	document.Servers = maps.Clone(document.Servers)
	for _, name := range slices.Sorted(maps.Keys(document.Servers)) {
		server := NewServer{Name: name, Spec: document.Servers[name]}
		if !server.Spec.Imports() {
			continue
		}
		if credential, listed := document.Credentials[server.Spec.Credential]; listed {
			server.Credential = &credential
		}
		imported, err := s.readSpec(ctx, stored, server)
		if err != nil {
			problems = append(problems, fault.Detail{Path: []string{"servers", name, "openapi"}, Message: err.Error()})
			continue
		}
		report := Import{Server: name, Operations: len(imported.Operations), written: server.Spec.Tools}
		details := slices.Concat(checkPicks(server.Spec, imported), report.takeTools(&server.Spec, imported), report.takeURL(&server.Spec, imported.URL))
		problems = append(problems, fault.Under(details, "servers", name)...)
		document.Servers[name], imports = server.Spec, append(imports, report)
	}
	return imports, fault.Refuse(problems)
}

// checkPicks refuses a name in only that would have no tool.
func checkPicks(spec config.Server, imported *openapi.Imported) (problems []fault.Detail) {
	skipped := map[string]string{}
	for _, operation := range imported.Operations {
		skipped[operation.Name] = operation.Skipped
	}
	for name := range spec.Tools {
		skipped[name] = ""
	}
	for i, name := range spec.Only {
		path := []string{"only", strconv.Itoa(i)}
		if reason, known := skipped[name]; !known {
			problems = append(problems, fault.Detail{Path: path, Message: "the spec has " + noSuch("operation", name, skipped)})
		} else if reason != "" {
			problems = append(problems, fault.Detail{Path: path, Message: fmt.Sprintf("%s cannot be a tool: %s", name, reason)})
		}
	}
	return problems
}

func (report *Import) takeTools(spec *config.Server, imported *openapi.Imported) []fault.Detail {
	tools := map[string]config.Tool{}
	maps.Copy(tools, spec.Tools)
	for _, operation := range imported.Operations {
		switch _, taken := tools[operation.Name]; {
		case spec.Only != nil && !slices.Contains(spec.Only, operation.Name):
			report.skip(operation.Name, openapi.NotPicked)
		case taken:
			report.skip(operation.Name, writtenByHand)
		case operation.Skipped != "":
			report.skip(operation.Name, operation.Skipped)
		default:
			tools[operation.Name] = operation.Tool
			report.Tools++
			report.Noted += min(len(operation.Notes), 1)
		}
	}
	spec.Kind, spec.Tools, spec.OpenAPI, spec.OpenAPIText = config.KindAPI, tools, "", ""
	if first := imported.Operations[0]; len(tools) == 0 && spec.Only == nil {
		message := fmt.Sprintf("no operation of the spec can be a tool; the first is %s %s: %s", first.Method, first.Path, first.Skipped)
		return []fault.Detail{{Path: []string{"openapi"}, Message: message}}
	}
	return nil
}

func (report *Import) skip(name, reason string) {
	i := slices.IndexFunc(report.Skipped, func(s Skipped) bool { return s.Reason == reason })
	if i < 0 {
		i, report.Skipped = len(report.Skipped), append(report.Skipped, Skipped{Reason: reason})
	}
	report.Skipped[i].Names = append(report.Skipped[i].Names, name)
}

func (report *Import) takeURL(spec *config.Server, base string) []fault.Detail {
	theirs, err := url.Parse(base)
	switch usable := err == nil && theirs.IsAbs() && !strings.Contains(base, "{"); {
	case spec.Tunnelled():
	case spec.URL == "" && usable:
		spec.URL, report.URL = base, base
	case spec.URL == "":
		return []fault.Detail{{Path: []string{"url"}, Message: "is needed, since the spec gives no whole address"}}
	case err == nil && strings.HasPrefix(theirs.Path, "/"):
		if ours, err := url.Parse(spec.URL); err == nil && strings.Trim(ours.Path, "/") == "" {
			report.Warning = fmt.Sprintf("The spec puts its paths below %s, and the url of %s does not end with that.", theirs.Path, report.Server)
		}
	}
	return nil
}
