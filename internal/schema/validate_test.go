package schema_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/schema"
)

func compile(t testing.TB, input string) *schema.Schema {
	t.Helper()
	s, err := schema.Compile(jsontext.Value(input))
	if err != nil {
		t.Fatalf("%s: %v", input, err)
	}
	return s
}

// complaint returns what s says of the arguments, or "".
func complaint(s *schema.Schema, arguments string) string {
	if err := s.Validate(jsontext.Value(arguments)); err != nil {
		return err.Error()
	}
	return ""
}

func TestMessageSaysWhatIsExpectedAndHoldsNoValue(t *testing.T) {
	const pets = `{"oneOf":[{"properties":{"is":{"const":"cat"}},"required":["is","lives"]},{"properties":{"is":{"const":"dog"}},"required":["is","breed"]}]}`
	for _, c := range [][3]string{
		{`{"type":"integer"}`, `"private"`, "x: must be of type integer"},
		{`{"enum":["a<b",2]}`, `"private"`, `x: must be one of "a<b", 2`},
		{`{"const":true}`, `"private"`, "x: must be true"},
		{`{"pattern":"^\\d+$","maxLength":3}`, `"private"`, `x: must have a length of at most 3; x: must match the pattern ^\d+$`},
		{`{"minLength":9}`, `"private"`, "x: must have a length of at least 9"},
		{`{"maximum":0.25}`, `77`, "x: must be at most 0.25"},
		{`{"exclusiveMinimum":100,"multipleOf":5}`, `77`, "x: must be a multiple of 5; x: must be greater than 100"},
		{`{"items":{"required":["id"]}}`, `[{"id":1},{}]`, "x[1].id: is required"},
		{`{"uniqueItems":true}`, `[77,77.0]`, "x: must not repeat an item, as 0 and 1 do"},
		{`{"minItems":2}`, `[77]`, "x: must have 2 or more items"},
		{`{"additionalProperties":false}`, `{"a\nb":77}`, "x.a b: is not a known name; leave it out"},
		{`{"dependentRequired":{"a":["b"]}}`, `{"a":77}`, "x.b: is required with a"},
		{`{"propertyNames":{"maxLength":1}}`, `{"ab":77}`, `arguments: the name "ab" is not allowed`},
		{`{"not":{"const":77}}`, `77`, `x: is ruled out by the schema's "not"`},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `77`, "x: must be of type null or string"},
		{`{"anyOf":[{"minimum":100},{"type":"null"}]}`, `77`, "x: must be at least 100"},
		{`{"oneOf":[{},{}]}`, `77`, "x: must fit exactly one of its alternatives, and fits several"},
		{pets, `{"is":"dog"}`, "x.breed: is required"},
		{pets, `{"is":"private"}`, `x: must fit one alternative: (is: must be "cat", lives: is required) or (breed: is required, is: must be "dog")`},
	} {
		if got := complaint(compile(t, withX(c[0])), `{"x":`+c[1]+`}`); got != c[2] {
			t.Errorf("%s against %s:\n got %s\nwant %s", c[1], c[0], got, c[2])
		}
	}
}

func TestValidArgumentsPassAndOthersDoNot(t *testing.T) {
	const opaque = `{"pattern":"^(?!0)"}`
	for _, c := range []struct{ x, valid, invalid string }{
		{`{"maximum":9007199254740992}`, `9007199254740992`, `9007199254740993`},
		{`{"const":123456789012345678901234567890}`, `1.2345678901234567890123456789e29`, `123456789012345678901234567891`},
		{`{"type":"integer"}`, `1e400`, `1.0000000000000000000001`},
		{`{"multipleOf":0.01}`, `19.99`, `19.999`},
		{`{"type":"string","maxLength":18446744073709551615}`, `"a"`, `1`},
		{`{"type":"string","nullable":true}`, `null`, `1`},
		{`{"pattern":"^a\\sb$"}`, `"a\u00a0b"`, `"a_b"`},

		// A pattern that Go cannot run refuses nothing, and the rest still holds.
		{`{"type":"string","pattern":"^(?!0)"}`, `"1"`, `1`},
		{`{"type":"string","not":` + opaque + `}`, `"0"`, `1`},
		{`{"type":"string","not":{"$ref":"#/properties/x/$defs/p"},"$defs":{"p":` + opaque + `}}`, `"0"`, `1`},
		{`{"oneOf":[{"type":"string","pattern":"^(?!0)"},{"const":"0"}]}`, `"0"`, `1`},
		{`{"type":"string","if":` + opaque + `,"then":{"minLength":5}}`, `"0"`, `1`},
		{`{"contains":` + opaque + `,"maxContains":1}`, `["0","1"]`, `[]`},
		{`{"patternProperties":{"^(?!0)":{"type":"string"},"^n":{"minLength":1}}}`, `{"0":1}`, `{"n":""}`},
		{`{"type":"object","patternProperties":{"^(?!0)":{}},"additionalProperties":false}`, `{"a":1}`, `1`},
		{`{"type":"object","allOf":[{"patternProperties":{"^(?!0)":{}}}],"unevaluatedProperties":false}`, `{"a":1}`, `1`},
	} {
		s := compile(t, withX(c.x))
		if got := complaint(s, `{"x":`+c.valid+`}`); got != "" {
			t.Errorf("%s refuses %s: %s", c.x, c.valid, got)
		}
		if complaint(s, `{"x":`+c.invalid+`}`) == "" {
			t.Errorf("%s accepts %s", c.x, c.invalid)
		}
	}
}

func TestDeclaredDraftHoldsAndFormatIsNeverAsserted(t *testing.T) {
	for _, draft := range []string{"draft-04", "draft-06", "draft-07", "draft/2019-09"} {
		s := compile(t, `{"$schema":"http://json-schema.org/`+draft+`/schema#","properties":{"x":{"items":[{"type":"string","format":"email"}]}}}`)
		if got := complaint(s, `{"x":["no address",1]}`); got != "" {
			t.Errorf("%s: %s", draft, got)
		}
		if got := complaint(s, `{"x":[1]}`); got != "x[0]: must be of type string" {
			t.Errorf("%s: got %q", draft, got)
		}
	}
}

func TestNumberTooLargeToCompareIsRefusedByName(t *testing.T) {
	s := compile(t, withX(`{"items":{"type":"integer","minimum":0}}`))
	for _, n := range []string{"1e999999999", "1E-999999999", "1e99999999999999999999999", strings.Repeat("9", 20_000)} {
		if got := complaint(s, `{"x":[`+n+`]}`); !strings.HasPrefix(got, "x[0]: a number may have") || strings.Contains(got, "999") {
			t.Errorf("%.30s: got %q", n, got)
		}
	}
}

func TestRunawayWorkIsRefused(t *testing.T) {
	const branch = `{"properties":{"x":{"$ref":"#"}},"required":["%s"]}`
	tree := compile(t, `{"anyOf":[`+fmt.Sprintf(branch, "a")+`,`+fmt.Sprintf(branch, "x")+`,{"maxProperties":0}]}`)
	nested := func(depth int) string { return strings.Repeat(`{"x":`, depth) + `{}` + strings.Repeat(`}`, depth) }
	if got := complaint(tree, nested(8)); got != "" {
		t.Errorf("a shallow tree: %s", got)
	}
	if got := complaint(tree, nested(100)); !strings.Contains(got, "too intricate") {
		t.Errorf("a deep tree: got %q", got)
	}

	doubling := `{"$ref":"#/$defs/0","$defs":{`
	for i := range 60 {
		doubling += fmt.Sprintf(`"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]},`, i, i+1)
	}
	if got := complaint(compile(t, doubling+`"60":{}}}`), `{}`); !strings.Contains(got, "too intricate") {
		t.Errorf("a schema that doubles: got %q", got)
	}
}

func TestMessageIsBoundedAndTheSameForConcurrentCalls(t *testing.T) {
	s := compile(t, `{"properties":{"x":{"items":{"type":"string"}}},"additionalProperties":false}`)
	arguments := `{"` + strings.Repeat("w", 5000) + `":1,"x":[` + strings.Repeat("1,", 999) + `1]}`
	want := complaint(s, arguments)
	if len(want) > 600 || !strings.HasSuffix(want, "x[6]: must be of type string; and 993 more") {
		t.Fatalf("got %s", want)
	}
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if got := complaint(s, arguments); got != want {
				t.Errorf("got %s", got)
			}
		})
	}
	calls.Wait()
}

func TestAbsentArgumentsAreEmptyAndBrokenOnesAreRefused(t *testing.T) {
	s := compile(t, `{"required":["x"]}`)
	for in, want := range map[string]string{``: "x: is required", `{"x":[private`: "not valid JSON", `{"x":1} 2`: "not valid JSON"} {
		if got := complaint(s, in); got != want {
			t.Errorf("%s: got %q, want %q", in, got, want)
		}
	}
}

func BenchmarkValidate(b *testing.B) {
	s := compile(b, `{"type":"object","properties":{"doctor":{"type":"string"},"date":{"type":"string"},"limit":{"type":"integer"}},"required":["doctor"]}`)
	arguments := jsontext.Value(`{"doctor":"therapist","date":"2026-03-01","limit":10}`)
	for b.Loop() {
		if err := s.Validate(arguments); err != nil {
			b.Fatal(err)
		}
	}
}
