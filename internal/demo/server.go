package demo

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate/internal/version"
)

func newServer(name string) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: name, Version: version.Number}, nil)
}

func overHTTP(server *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

// offer makes a plain function a tool, with schemas taken from its types.
func offer[In, Out any](server *mcp.Server, tool *mcp.Tool, run func(In) (Out, error)) {
	tool.InputSchema, tool.OutputSchema = schemaOf[In](), schemaOf[Out]()
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		out, err := run(in)
		return nil, out, err
	})
}

func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // the types are this package's own, and its tests offer them all
	}
	annotate(schema, reflect.TypeFor[T]())
	return schema
}

// annotate adds what the tags title and example say. An example is JSON.
func annotate(schema *jsonschema.Schema, of reflect.Type) {
	if of.Kind() == reflect.Slice {
		annotate(schema.Items, of.Elem())
	}
	if of.Kind() != reflect.Struct {
		return
	}
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := schema.Properties[name]; property != nil {
			property.Title = field.Tag.Get("title")
			if example := field.Tag.Get("example"); example != "" {
				property.Examples = []any{jsontext.Value(example)}
			}
			annotate(property, field.Type)
		}
	}
}

func readOnly() *mcp.ToolAnnotations { return &mcp.ToolAnnotations{ReadOnlyHint: true} }
