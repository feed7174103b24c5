package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// maxToolName is four times what MCP advises, and well within an index entry.
const maxToolName = 512

// vet makes one listed tool fit to offer, or withholds it. One bad definition
// would otherwise fail the whole list in the official TypeScript clients.
func vet(position int, definition jsontext.Value, limits config.Limits) store.Tool {
	object := rawjson.Members(definition)
	name := object.Text("name")
	if name == "" || len(name) > maxToolName || strings.ContainsFunc(name, unicode.IsControl) {
		return store.Tool{
			Name:       fmt.Sprintf("(tool %d)", position+1),
			Definition: "{}",
			Withheld:   fmt.Sprintf("its name is missing, over %d bytes long, or has a control character", maxToolName),
		}
	}
	if tool.IsRead(name) {
		return store.Tool{Name: name, Definition: "{}", Withheld: "the log keeps its name for reads of prompts and resources"}
	}
	if size := config.Size(max(len(object.Get("inputSchema")), len(object.Get("outputSchema")))); size > limits.SchemaSize {
		return store.Tool{Name: name, Definition: "{}", Withheld: fmt.Sprintf("its schema is over the schema_size limit of %v", limits.SchemaSize)}
	}
	if reason := heldBack(object.Object("_meta")); reason != "" {
		return store.Tool{Name: name, Definition: string(definition), Withheld: reason}
	}
	mended, notes, err := mend(object)
	if err != nil {
		return store.Tool{Name: name, Definition: string(definition), Withheld: printable(err.Error())}
	}
	return store.Tool{Name: name, Definition: string(mended), Mended: printable(strings.Join(notes, "; "))}
}

// heldBack returns the server's own reason to keep a tool from models, if it gives one.
func heldBack(meta rawjson.Object) string {
	if reason := meta.Get(tool.MetaWithheld); reason.Kind() == '"' {
		return cmp.Or(tool.Clip(printable(rawjson.Unquote(reason)), maxExplanation), "its server withholds it")
	}
	forModel := func(audience jsontext.Value) bool { return rawjson.Unquote(audience) == "model" }
	if visibility := meta.Object("ui").Get("visibility"); visibility.Kind() == '[' && !rawjson.Any(visibility, forModel) {
		return `it is not meant for models: its _meta.ui.visibility lacks "model"`
	}
	return ""
}

func mend(object rawjson.Object) (jsontext.Value, []string, error) {
	if object.Object("execution").Text("taskSupport") == "required" {
		return nil, nil, errors.New("it can only be called as a task")
	}
	input, notes, err := schema.Mend(object.Get("inputSchema"))
	if err != nil {
		return nil, nil, err
	}
	object = object.With("inputSchema", input)

	drop := func(from rawjson.Object, kinds map[string]string) rawjson.Object {
		for _, m := range from {
			if want, known := kinds[m.Name]; known && !strings.ContainsRune(want, rune(m.Value.Kind())) {
				from, notes = from.Without(m.Name), append(notes, fmt.Sprintf("left out %s, which is of the wrong type", m.Name))
			}
		}
		return from
	}
	const text, flag, members, elements = `"`, "tf", "{", "["
	object = drop(object, map[string]string{
		"title": text, "description": text, "icons": elements,
		"annotations": members, "outputSchema": members, "execution": members, "_meta": members,
	})
	if annotations := object.Object("annotations"); annotations != nil {
		object = object.With("annotations", drop(annotations, map[string]string{
			"title": text, "readOnlyHint": flag, "destructiveHint": flag, "idempotentHint": flag, "openWorldHint": flag,
		}).JSON())
	}
	if rawjson.Any(object.Get("icons"), func(icon jsontext.Value) bool { return rawjson.Members(icon).Text("src") == "" }) {
		object, notes = object.Without("icons"), append(notes, "left out icons, as one has no src")
	}
	if output := object.Get("outputSchema"); output != nil {
		if err := schema.CheckOutput(output); err != nil {
			object, notes = object.Without("outputSchema"), append(notes, "left out outputSchema: "+err.Error())
		}
	}
	definition := object.JSON()
	_, err = mcpwire.Mirrors(input)
	return definition, notes, err
}

// printable makes a server's words fit for one line of a terminal or a column of text.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}
