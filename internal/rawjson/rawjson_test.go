package rawjson_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

func TestValuesPassAsTheyWereWritten(t *testing.T) {
	const in = `{"z":123456789012345678901234567890,"a":[1.10, 1e999,-0],"s":"\u0041\/\ud800","o":{ "b":1,"b":2 },"z":null}`
	data := []byte(in)
	object, err := rawjson.ParseObject(data)
	if got := object.JSON(); string(got) != in || err != nil {
		t.Fatalf("got %s, %v", got, err)
	}
	_ = append(object[0].Value, "!!!"...)
	if _, err := rawjson.ParseObject([]byte(`{"other":"input for the same parser"}`)); err != nil || string(data) != in {
		t.Errorf("the input became %s, %v", data, err)
	}
}

func TestLookupsAgreeWithJavaScript(t *testing.T) {
	object := rawjson.Members(jsontext.Value(` { "n" : "first", "\u006e" : "last\n", "t" : true, "o" : {"k":"v"} } `))
	if object.Text("n") != "last\n" || !object.True("t") || object.Object("o").Text("k") != "v" {
		t.Errorf("misread %s", object.JSON())
	}
	if object.Get("N") != nil || object.Text("t") != "" || object.True("n") || object.Object("n") != nil || object.Object("gone").Text("k") != "" {
		t.Errorf("found what is not in %s", object.JSON())
	}
}

func TestEditsKeepOrderAndLeaveTheOriginal(t *testing.T) {
	const in = `{"a":1,"b":2,"a":3}`
	object := rawjson.Members(jsontext.Value(in))
	for want, got := range map[string]rawjson.Object{
		`{"a":-9,"b":2,"a":-9}`:      object.With("a", rawjson.Int(-9)),
		`{"a":1,"b":2,"a":3,"c":4}`:  object.With("c", rawjson.Int(4)),
		`{"a":1,"b":2,"a":3,"\"":5}`: object.With(`"`, rawjson.Int(5)),
		`{"b":2}`:                    object.Without("a", "gone"),
		`{}`:                         object.WithoutFunc(func(string) bool { return true }),
		in:                           object,
	} {
		if string(got.JSON()) != want {
			t.Errorf("got %s, want %s", got.JSON(), want)
		}
	}
}

func TestOnlyOneWholeObjectParses(t *testing.T) {
	for _, in := range []string{``, ` `, `{`, `{"a"`, `{"a":`, `{"a":1`, `{"a":1,}`, `{"a":01}`, `{1:2}`, `{}{}`, `{} x`, "{}\u00a0", "{}\f", `[1`} {
		if _, err := rawjson.ParseObject([]byte(in)); err == nil || errors.Is(err, rawjson.ErrNotObject) || errors.Is(err, io.EOF) {
			t.Errorf("%q: got %v, want a syntax error", in, err)
		}
	}
	for _, in := range []string{`[]`, `null`, `"{}"`, `1`} {
		if _, err := rawjson.ParseObject([]byte(in)); !errors.Is(err, rawjson.ErrNotObject) {
			t.Errorf("%s: got %v", in, err)
		}
	}
}

func TestStrictParsingRefusesWhatTwoParsersCouldReadDifferently(t *testing.T) {
	for in, want := range map[string]string{
		`{"a":1,"\u0061":2}`:     "duplicate",
		`{"a":[{"b":1,"b":2}]}`:  "duplicate",
		`{"a":"\ud800"}`:         "surrogate",
		"{\"a\":\"\xff\"}":       "UTF-8",
		`{"a":[[[]]]}`:           "json_depth limit of 3",
		`{"a":[[],[],[],"[[["]}`: "",
	} {
		_, err := rawjson.ParseStrictObject([]byte(in), 3)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", in, err, want)
		}
		if _, err := rawjson.ParseObject([]byte(in)); err != nil {
			t.Errorf("%s, read tolerantly: %v", in, err)
		}
	}
}

func TestTextAndArraysRoundTrip(t *testing.T) {
	for text, want := range map[string]string{"": "", "\"\\\n\x00<я😀": "\"\\\n\x00<я😀", "a\xffb": "a\ufffdb"} {
		if quoted := rawjson.Quote(text); !quoted.IsValid() || rawjson.Unquote(quoted) != want {
			t.Errorf("%q became %s", text, quoted)
		}
	}
	if got := rawjson.Unquote(jsontext.Value(" \"spaced\"\n")); got != "spaced" {
		t.Errorf("got %q", got)
	}
	for in, want := range map[string]string{`[1e999, null,{"a":1,"a":2}]`: `[1e999,null,{"a":1,"a":2}]`, `[]`: `[]`, `{"a":1}`: `[]`} {
		if got := rawjson.Array(rawjson.Elements(jsontext.Value(in))...); string(got) != want {
			t.Errorf("%s became %s", in, got)
		}
	}
	if !rawjson.IsAbsent(nil) || !rawjson.IsAbsent(rawjson.TrimBOM([]byte("\ufeffnull"))) || rawjson.IsAbsent(jsontext.Value(`""`)) {
		t.Error("only nothing and null are absent")
	}
}
