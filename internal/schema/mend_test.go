package schema_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/schema"
)

// withX returns the schema of a tool whose one argument is x.
func withX(x string) string { return `{"type":"object","properties":{"x":` + x + `}}` }

func TestGoodSchemaIsKeptByteForByte(t *testing.T) {
	for _, in := range []string{
		"{ \"type\" : \"object\",\n \"x-n\": 1.0 }",
		withX(`{"type":"string","pattern":"^(?!0)\\d+$","nullable":true}`),
		withX(`{"type":"array","items":{"$ref":"#"},"default":{"type":"int"}}`),
		`{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"x":{"items":[{},true]}}}`,
		`{"$schema":"http://json-schema.org/draft-04/schema#","type":"object","properties":{"x":{"minimum":1,"exclusiveMinimum":true}}}`,
	} {
		if got, notes, err := schema.Mend(jsontext.Value(in)); string(got) != in || notes != nil || err != nil {
			t.Errorf("%s became %s, %q, %v", in, got, notes, err)
		}
	}
}

func TestCommonSlipsAreMendedAndAllElseIsKept(t *testing.T) {
	const bare = `{"type":"object"}`
	for _, c := range [][2]string{
		{``, bare}, {`null`, bare}, {`{}`, bare}, {`[]`, bare}, {`true`, bare},
		{`{"type":["object","null"]}`, bare},
		{`{"type":"dict"}`, bare},
		{`{"type":"object","required":null,"properties":null}`, bare},
		{`{"properties":[]}`, `{"properties":{},"type":"object"}`},
		{`{"type":"object","required":"x"}`, `{"type":"object","required":["x"]}`},
		{`{"type":"object","required":["x","y","x"]}`, `{"type":"object","required":["x","y"]}`},
		{`{"type":"object","$defs":{"a":{"type":"bool"}}}`, `{"type":"object","$defs":{"a":{"type":"boolean"}}}`},
		{
			`{"required":["c"],"type":"object","properties":{"b":{"required":true},"a":{"required":false},"required":{}}}`,
			`{"required":["c","b"],"type":"object","properties":{"b":{},"a":{},"required":{}}}`,
		},
		{withX(`true`), withX(`{}`)},
		{withX(`false`), withX(`{"not":{}}`)},
		{withX(`null`), withX(`{}`)},
		{withX(`"str"`), withX(`{"type":"string"}`)},
		{withX(`{"type":"any"}`), withX(`{}`)},
		{withX(`{"type":["Float","double",null]}`), withX(`{"type":["number","null"]}`)},
		{
			withX(`{"z":1,"type":"int","maximum":18446744073709551617,"const":{"type": "int"},"default":null}`),
			withX(`{"z":1,"type":"integer","maximum":18446744073709551617,"const":{"type": "int"},"default":null}`),
		},
		{withX(`{"anyOf":[{"items":{"type":"str"}},{ }]}`), withX(`{"anyOf":[{"items":{"type":"string"}},{ }]}`)},
		{withX(`{"minimum":"1.50","description":null}`), withX(`{"minimum":1.50}`)},
		{withX(`{"minimum":0,"exclusiveMinimum":true,"exclusiveMaximum":false}`), withX(`{"exclusiveMinimum":0}`)},
		{withX(`{"items":[{}],"additionalItems":false}`), withX(`{"prefixItems":[{}],"items":false}`)},
		{withX(`{"examples":"a","enum":["a","a"]}`), withX(`{"examples":["a"],"enum":["a"]}`)},
	} {
		in := jsontext.Value(c[0])
		got, notes, err := schema.Mend(in)
		if string(got) != c[1] || len(notes) == 0 || string(in) != c[0] {
			t.Errorf("%s became %s, %q, %v; want %s", c[0], got, notes, err, c[1])
		}
		if _, notes, err := schema.Mend(got); notes != nil || err != nil {
			t.Errorf("%s is still not good: %q, %v", got, notes, err)
		}
	}
}

func TestNotesNameThePlaceAndAreFew(t *testing.T) {
	_, notes, _ := schema.Mend(jsontext.Value(withX(`{"type":"int"}`)))
	if want := []string{`At properties.x, the type "int" was read as "integer".`}; !slices.Equal(notes, want) {
		t.Errorf("got %q, want %q", notes, want)
	}
	_, notes, _ = schema.Mend(jsontext.Value(withX(`{"anyOf":[` + strings.Repeat(`"int",`, 50) + `{}]}`)))
	if len(notes) != 11 || notes[10] != "There were 90 more repairs." {
		t.Errorf("got %q", notes)
	}
}

func TestHopelessSchemaIsWithheldWithItsReason(t *testing.T) {
	for in, want := range map[string]string{
		`{"type":"array"}`:                       "must be an object",
		`"object"`:                               "not a JSON object",
		`false`:                                  "not a JSON object",
		`{"type":`:                               "not valid JSON",
		`{"$schema":"https://example.com/mine"}`: "dialect",
		`{"allOf":[{"$ref":"#"}]}`:               "back to itself",
		withX(`{"$ref":"#/$defs/gone"}`):         `"#/$defs/gone", which it does not define`,
		withX(`{"$ref":"#gone"}`):                `"#gone", which it does not define`,
		withX(`{"$ref":"other.json"}`):           `"other.json", which is outside`,
		withX(`{"type":"Patient"}`):              "properties.x.type: ",
		withX(`{"multipleOf":1e999999999}`):      "exponent",
		withX(strings.Repeat(`{"not":`, 300) + `{}` + strings.Repeat(`}`, 300)): "deeper than 256",
	} {
		if _, _, err := schema.Mend(jsontext.Value(in)); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 300 {
			t.Errorf("%.80s: got %v, want %q", in, err, want)
		}
	}
}

func TestNoFileOrAddressIsRead(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{server.URL, "file:///" + strings.TrimPrefix(filepath.ToSlash(file), "/")} {
		for _, x := range []string{`{"$ref":"` + address + `"}`, `{"$id":"x","$schema":"` + address + `"}`} {
			if _, err := schema.Compile(jsontext.Value(withX(x))); err == nil || !strings.Contains(err.Error(), "never fetched") {
				t.Errorf("%s: got %v", x, err)
			}
		}
	}
}

func TestOutputSchemaMustSuitClients(t *testing.T) {
	for in, good := range map[string]bool{
		`{"type":"array","items":{"type":"string"}}`:    true,
		withX(`{"pattern":"^(?!0)[(?\\-\\d]+\\u00e9"}`): true,
		withX(`{"pattern":"(?P<year>\\d+)"}`):           false,
		withX(`{"pattern":"^a\\-b\\Z"}`):                false,
		withX(`{"pattern":"(a"}`):                       false,
		withX(`{"pattern":"[a"}`):                       false,
		withX(`{"type":"int"}`):                         false,
		withX(`{"$ref":"#/$defs/gone"}`):                false,
		withX(`true`):                                   false,
		`null`:                                          false,
	} {
		if err := schema.CheckOutput(jsontext.Value(in)); (err == nil) != good {
			t.Errorf("%s: got %v", in, err)
		}
	}
}
