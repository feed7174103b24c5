package schemaform

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

const order = `{"type":"object","required":["id","note"],"properties":{
	"id":{"type":"integer"},
	"note":{"anyOf":[{"type":"string"},{"type":"null"}]},
	"a/b":{"type":["boolean","null"]},
	"size":{"oneOf":[{"const":"S"},{"const":2}]},
	"extra":{"anyOf":[{"type":"string"},{"type":"array"}]},
	"buyer":{"allOf":[{"$ref":"#/$defs/person"},{"properties":{"vip":{"type":"boolean"}}}]},
	"lines":{"type":"array","items":{"$ref":"#/$defs/person"}}},
	"$defs":{"person":{"type":"object","required":["name"],"properties":{
		"name":{"type":"string"},"boss":{"$ref":"#/$defs/person"},"staff":{"type":"array","items":{"$ref":"#/$defs/person"}}}}}}`

func valuesOf(t *testing.T, query string) url.Values {
	t.Helper()
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func count(f *Field) int {
	n := 1
	for _, child := range f.Children {
		n += count(child)
	}
	return n
}

func TestWhatIsTypedBecomesJSON(t *testing.T) {
	for query, want := range map[string]string{
		"arg/id=+12345678901234567890123.50+":                   `{"id":12345678901234567890123.50,"note":null}`,
		"arg/id=1&arg/note=+a%0D%0Ab&arg/a~1b=false&arg/size=2": `{"id":1,"note":" a\nb","a/b":false,"size":2}`,
		`arg/id=1&arg/size="S"&arg/extra=[1e400]`:               `{"id":1,"note":null,"size":"S","extra":[1e400]}`,
		"arg/id=1&arg/buyer/name=007&arg/buyer/vip=true":        `{"id":1,"note":null,"buyer":{"name":"007","vip":true}}`,
		`arg/id=1&arg/buyer/name=A&arg/buyer/boss={"name":"B"}`: `{"id":1,"note":null,"buyer":{"name":"A","boss":{"name":"B"}}}`,
		"arg/id=1&arg/lines=0&arg/lines=4&arg/lines/4/name=A" +
			"&arg/lines/4/staff=0&arg/lines/4/staff/0/name=B": `{"id":1,"note":null,"lines":[{"name":"A","staff":[{"name":"B"}]}]}`,
	} {
		if got, problems := New(jsontext.Value(order), valuesOf(t, query)).Value(); string(got) != want || len(problems) > 0 {
			t.Errorf("%s: got %s %v, want %s", query, got, problems, want)
		}
	}
}

func TestAProblemNamesItsField(t *testing.T) {
	for query, want := range map[string]Problems{
		"":                              {"arg/id": Missing},
		"arg/id=1,5&arg/size=3":         {"arg/id": NotNumber, "arg/size": NotListed},
		`arg/id="1"&arg/extra=1,"id":2`: {"arg/id": NotNumber, "arg/extra": NotJSON},
		"arg/id=1&arg/buyer/vip=false":  {"arg/buyer/name": Missing},
	} {
		if _, got := New(jsontext.Value(order), valuesOf(t, query)).Value(); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
}

func TestRemovingAnItemKeepsTheOthers(t *testing.T) {
	const schema = `{"required":["tags"],"properties":{"tags":{"type":"array","items":{"type":"string"}}}}`
	values := url.Values{}
	for i := range 11 {
		values.Set(AddItem(values, "arg/tags"), fmt.Sprint(i))
	}
	RemoveItem(values, "arg/tags/1")
	if got, _ := New(jsontext.Value(schema), values).Value(); string(got) != `{"tags":["0","2","3","4","5","6","7","8","9","10"]}` {
		t.Errorf("got %s", got)
	}
	for range maxItems {
		AddItem(values, "arg/tags")
	}
	if _, problems := New(jsontext.Value(schema), values).Value(); problems[""] != TooMany {
		t.Errorf("items were dropped in silence: %v", problems)
	}
}

func TestEverySchemaGivesABoundedForm(t *testing.T) {
	var doubling []string
	for i := range 40 {
		doubling = append(doubling, fmt.Sprintf(`"d%d":{"properties":{"a":{"$ref":"#/$defs/d%[2]d"},"b":{"$ref":"#/$defs/d%[2]d"}}}`, i, i+1))
	}
	for schema, want := range map[string]Kind{
		`{"type":"object"}`:                                 Group,
		`{"type":"object","additionalProperties":true}`:     Raw,
		`{"oneOf":[{"required":["a"]},{"required":["b"]}]}`: Raw,
		`{"allOf":[{"$ref":"#"},{"$ref":"#"}]}`:             Raw,
		`{"properties":{"self":{"$ref":"#"},"lost":{"$ref":"other.json"},"all":{"type":"array","items":{"$ref":"#"}}}}`: Group,
		`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(doubling, ",") + `}}`:                                           Group,
	} {
		if root := New(jsontext.Value(schema), url.Values{}).Root; root.Kind != want || count(root) > maxFields+1 {
			t.Errorf("%.60s: got kind %d with %d fields, want kind %d", schema, root.Kind, count(root), want)
		}
	}
}
