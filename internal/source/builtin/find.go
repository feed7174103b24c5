package builtin

import (
	"cmp"
	"context"
	"slices"

	"toolgate/internal/knowledge"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

const (
	maxFound = 10
	// maxFoundText is how much of a description is searched and shown.
	maxFoundText = 1000
)

// A Resource is something that an agent may use.
type Resource struct {
	// Kind is "tool", "server", "resource" or "template".
	Kind string `json:"kind"`
	// Name is a tool's function, a server's name, or an MCP resource's URI or its template.
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitzero"`
	// Server is the one that it comes from.
	Server string `json:"server,omitzero"`
}

// FindResources returns find_resources. granted gives all that the calling agent
// may use at that point of its conversation, and nothing else is searched.
func FindResources(granted func(Call) []Resource) Tool {
	return Tool{
		Name:        "find_resources",
		Title:       Words{EN: "Search its own tools", RU: "Искать среди своих инструментов", UK: "Шукати серед своїх інструментів"},
		Description: "Searches the tools, systems and resources that you may use now, and gives the best matches with their function names or URIs. Call it when you are unsure which one does a job.",
		Parameters: []Parameter{{
			Name: "query", Title: Words{EN: "Looking for", RU: "Что искать", UK: "Що шукати"},
			Description: "A few words on what you need, in the language of the tools' descriptions.", Schema: `{"type":"string","maxLength":200}`, Required: true,
		}},
		ReadOnly: true,
		Run: func(_ context.Context, call Call) (tool.Result, error) {
			all := granted(call)
			for i := range all {
				all[i].Description = tool.Shorten(all[i].Description, maxFoundText)
			}
			found := search(all, knowledge.NewQuery(rawjson.Members(call.Arguments).Text("query")))
			if len(found) == 0 {
				return Text("Nothing that you may use now matches. Try other words, or tell the user that you cannot do it."), nil
			}
			best := found[:min(len(found), maxFound)]
			return Data(struct {
				Resources []Resource `json:"resources"`
				More      int        `json:"more_matches"`
			}{best, len(found) - len(best)})
		},
	}
}

// search returns the resources that have a word of the query, the best first. A word
// counts for more the fewer have it, and double in a name or a title. No words match all.
func search(all []Resource, query knowledge.Query) []Resource {
	if query.Len() == 0 {
		return all
	}
	heads, bodies := make([][]bool, len(all)), make([][]bool, len(all))
	for i, r := range all {
		heads[i], bodies[i] = query.In(r.Name+" "+r.Title), query.In(r.Description)
	}
	scores := map[Resource]float64{}
	for word := range query.Len() {
		weights := map[Resource]float64{}
		for i, r := range all {
			if heads[i][word] {
				weights[r] = 2
			} else if bodies[i][word] {
				weights[r] = 1
			}
		}
		for r, weight := range weights {
			scores[r] += weight / float64(len(weights))
		}
	}
	found := slices.DeleteFunc(all, func(r Resource) bool { return scores[r] == 0 })
	slices.SortStableFunc(found, func(a, b Resource) int { return cmp.Compare(scores[b], scores[a]) })
	return found
}
