package admin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/httptool"
	"toolgate/internal/policy"
	"toolgate/internal/tool"
)

// maxSuggestions bounds the refusals that offer a nearest name, since each compares every name.
const maxSuggestions = 100

// checkReferences finds what the document alone cannot show to be wrong.
func (e *edit) checkReferences(document config.Document, prune bool) {
	credentials := namesAfter(document.Credentials, e.stored.Credentials, prune)
	servers := namesAfter(document.Servers, e.stored.Servers, prune)
	models := namesAfter(document.Models, e.stored.Models, prune)
	for _, name := range slices.Sorted(maps.Keys(document.Credentials)) {
		e.checkSecretIsKnown(name, document.Credentials[name])
	}
	e.checkOAuthUsers(document, prune)
	for _, name := range slices.Sorted(maps.Keys(document.Servers)) {
		e.refer("credential", document.Servers[name].Credential, credentials, "servers", name, "credential")
	}
	for _, name := range slices.Sorted(maps.Keys(document.Models)) {
		e.refer("credential", document.Models[name].Credential, credentials, "models", name, "credential")
	}
	e.checkModelKinds(document, prune)
	for _, name := range slices.Sorted(maps.Keys(document.Agents)) {
		e.refer("model", document.Agents[name].Model, models, "agents", name, "model")
		for _, key := range slices.Sorted(maps.Keys(document.Agents[name].Grants)) {
			if ref, ok := tool.ParseRef(key); ok && !tool.IsBuiltIn(ref.Server) {
				e.refer("server", ref.Server, servers, "agents", name, "grants", key)
			}
		}
	}
}

// refer refuses a name that is given and is not among those of its kind.
func (e *edit) refer(kind, name string, names map[string]bool, path ...string) {
	if name == "" || names[name] {
		return
	}
	if len(e.problems) >= maxSuggestions {
		names = nil
	}
	e.refuse("there is "+noSuch(kind, name, names), path...)
}

// namesAfter returns the objects of one kind that there will be after an edit.
func namesAfter[Spec, Stored any](listed map[string]Spec, stored map[string]Stored, prune bool) map[string]bool {
	names := slices.Collect(maps.Keys(listed))
	if !prune {
		names = slices.AppendSeq(names, maps.Keys(stored))
	}
	return setOf(names)
}

// checkTools compiles the requests and expressions of APIs and robots.
func (e *edit) checkTools(document config.Document) {
	limit := cmp.Or(document.Settings, &e.stored.Settings).Limits.WithDefaults().ToolsPerServer
	for _, name := range slices.Sorted(maps.Keys(document.Servers)) {
		before, after := e.stored.Servers[name].Spec, document.Servers[name]
		// A server that a lowered limit has overtaken can still be edited, but not grow.
		if count := len(after.Tools); count > max(limit, len(before.Tools)) {
			e.refuse(fmt.Sprintf("has %d tools, over the tools_per_server limit of %d; keep fewer, or raise the limit", count, limit), "servers", name)
			continue
		}
		if after.Imports() {
			e.refuse("is not read here; apply the server, or take its tools from a preview", "servers", name, "openapi")
		}
		if i := slices.IndexFunc(e.imports, func(report Import) bool { return report.Server == name }); i >= 0 {
			after.Tools = e.imports[i].written // the import has checked the rest
		}
		e.problems = append(e.problems, fault.Under(httptool.Check(unchecked(before, after)), "servers", name)...)
	}
}

// checkGrants compiles the rules, and holds rules and presets to the arguments
// of their tools where those are known.
func (e *edit) checkGrants(document config.Document) {
	for _, name := range slices.Sorted(maps.Keys(document.Agents)) {
		specs, stored := document.Agents[name].Grants, policy.NewGrants(e.stored.Agents[name].Grants)
		grants := policy.NewGrants(specs)
		for _, key := range slices.Sorted(maps.Keys(specs)) {
			ref, ok := tool.ParseRef(key)
			if !ok {
				continue
			}
			grant, known := grants[ref], e.service.Catalog.Snapshot()
			spec, listed := document.Servers[ref.Server]
			moves := listed && spec.URL != e.stored.Servers[ref.Server].Spec.URL
			// A tool that has since changed must not stand in the way of another edit, least of all a deny.
			inherited := !e.whole && keeps(grant.Grant, stored.For(ref).Grant)
			if moves || inherited || grant.Right == tool.Deny {
				known = new(catalog.Snapshot)
			}
			e.problems = append(e.problems, known.CheckGrant(name, grant)...)
		}
	}
}

// keeps reports whether a grant has no rule or preset that it did not have before.
func keeps(grant, before config.Grant) bool {
	for name := range grant.Presets {
		if before.Presets[name] == nil {
			return false
		}
	}
	return !slices.ContainsFunc(grant.Rules, func(rule config.Rule) bool { return !slices.Contains(before.Rules, rule) })
}
