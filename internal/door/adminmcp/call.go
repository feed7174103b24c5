package adminmcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

func (x *exchange) callTool(params rawjson.Object) (rawjson.Object, *mcpwire.Error) {
	name, arguments := params.Text("name"), params.Get("arguments")
	i := slices.IndexFunc(x.tools(), func(t adminTool) bool { return t.name == name })
	if i < 0 {
		return nil, mcpwire.Errorf(mcpwire.CodeInvalidParams, "There is no tool %.64q. What tools/list lacks, a person does in the console.", name)
	}
	if !rawjson.IsAbsent(arguments) && arguments.Kind() != '{' {
		return nil, mcpwire.Errorf(mcpwire.CodeInvalidParams, "The arguments must be a JSON object.")
	}
	limits := x.Catalog.Limits()
	x.reply.KeepAlive(limits.KeepAlive.Std())
	answer, err := x.run(x.tools()[i], rawjson.Members(arguments), int(limits.ModelTextSize))
	if err != nil {
		return mcpwire.ErrorResult(tool.Clip(fault.Show(err, x.Logger).Message, int(limits.ModelTextSize))), nil
	}
	// There is no structuredContent: a client would round its large numbers, and might show a model both.
	var cuts cuts
	if answer = cuts.fit(answer, "", int(limits.ModelTextSize)); len(cuts) == 0 {
		return mcpwire.TextResult(string(answer)), nil
	}
	return mcpwire.Result(mcpwire.TextBlock(string(answer)), mcpwire.TextBlock(cuts.explain(limits.ModelTextSize))), nil
}

// run asks again for a shorter page where one is too big, so that its cursor skips nothing.
func (x *exchange) run(t adminTool, arguments rawjson.Object, size int) (jsontext.Value, error) {
	for {
		answer, err := x.send(t, arguments)
		if err != nil {
			return nil, err
		}
		whole := answer.Without(t.Omits...).JSON()
		items := len(rawjson.Elements(answer.Get("items")))
		if len(whole) <= size || items <= 1 || t.parameters["limit"] == nil || !admin.Reads(t.operation) {
			return whole, nil
		}
		arguments = arguments.With("limit", rawjson.Int(int64(max(items*size/len(whole), 1))))
	}
}

// send takes the tool's route, within this process, as the editor that holds the request's key.
func (x *exchange) send(t adminTool, arguments rawjson.Object) (rawjson.Object, error) {
	target, body, err := t.place(arguments)
	if err != nil {
		return nil, err
	}
	ctx := x.request.Context()
	if !x.revision.Modern() {
		ctx = context.WithoutCancel(ctx) // in that era a closed stream is no cancellation
	}
	request, err := http.NewRequestWithContext(admin.ThroughEditor(ctx), t.operation.Method, target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", x.request.Header.Get("Authorization"))
	response := &recording{header: http.Header{}, status: http.StatusOK}
	x.routes.ServeHTTP(response, request)
	answer := rawjson.Members(response.Bytes())
	if response.status >= http.StatusMultipleChoices {
		return nil, fault.New(fault.CodeOf(response.status), "%s", cmp.Or(answer.Text("detail"), http.StatusText(response.status)))
	}
	return answer, nil
}

// place puts each argument in the path, the query or the body. A null is an argument left out, as strict models write it.
func (t adminTool) place(arguments rawjson.Object) (target string, body jsontext.Value, _ error) {
	var fields rawjson.Object
	var problems []fault.Detail
	refuse := func(name, message string) {
		problems = append(problems, fault.Detail{Path: []string{name}, Message: message})
	}
	path, query := t.operation.Path, url.Values{}
	for _, argument := range arguments {
		name, value := argument.Name, argument.Value
		text := string(value)
		if value.Kind() == '"' {
			text = rawjson.Unquote(value)
		}
		switch parameter := t.parameters[name]; {
		case rawjson.IsAbsent(value):
		case name == t.wholeBody && name != "":
			body = value
		case parameter == nil && t.fields[name] != nil:
			fields = fields.With(name, value)
		case parameter == nil:
			refuse(name, t.noSuchArgument(name))
		case value.Kind() == '{' || value.Kind() == '[':
			refuse(name, "must be one "+parameter.Schema.Type)
		case parameter.In == "query":
			query.Set(parameter.Name, text)
		case strings.Trim(text, "./") == "":
			refuse(name, fmt.Sprintf("must name one, and %q does not", text))
		default:
			path = strings.Replace(path, "{"+parameter.Name+"}", url.PathEscape(text), 1)
		}
	}
	for _, name := range t.input.Required {
		if rawjson.IsAbsent(arguments.Get(name)) {
			refuse(name, "is needed")
		}
	}
	if t.fields != nil {
		body = fields.JSON()
	}
	return path + "?" + query.Encode(), body, fault.Refuse(problems)
}

func (t adminTool) noSuchArgument(name string) string {
	names := slices.Sorted(maps.Keys(t.input.Properties))
	if nearest, ok := config.Nearest(name, names); ok {
		return fmt.Sprintf("is no argument of %s; did you mean %q?", t.name, nearest)
	}
	return fmt.Sprintf("is no argument of %s, which takes %s", t.name, cmp.Or(strings.Join(names, ", "), "none"))
}

// A recording is a response kept in memory.
type recording struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recording) Header() http.Header    { return r.header }
func (r *recording) WriteHeader(status int) { r.status = status }
