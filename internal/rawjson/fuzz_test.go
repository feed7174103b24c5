package rawjson_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

func addJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` {"a" : 9007199254740993, "b":[1.10,{"c":null}]} `, `{"a":1,"a":2}`, `{"a":1,"\u0061":2}`, `{"\ud800":"я"}`,
		`{"a":"[[[[[\"{{{{"}`, `{"a":[[[[1]]]]}`, `{"a\\":"\\\",:}\\","":{"b":":"}}`, `{"a":1} x`, `{"a":`, `[1, "x" ,{}]`, `[] 1`, `"text"`, "{\"a\":\"\xff\"}", "",
	} {
		f.Add([]byte(seed))
	}
}

// tokensOf spells valid JSON so that two texts are alike if they differ only in spacing and escapes.
func tokensOf(data []byte) (tokens string, depth int) {
	var spelt strings.Builder
	for decoder := jsontext.NewDecoder(bytes.NewReader(data), rawjson.Tolerant); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return spelt.String(), depth
		}
		spelt.WriteString(token.Kind().String() + token.String() + "\n")
		depth = max(depth, decoder.StackDepth())
	}
}

func FuzzValidJSONAloneIsReadAndNothingOfItIsLost(f *testing.F) {
	addJSON(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		value := jsontext.Value(data)
		valid := value.IsValid(rawjson.Tolerant)
		object, err := rawjson.ParseObject(data)
		if (err == nil) != (valid && value.Kind() == '{') {
			t.Fatalf("got %v of a text whose validity is %t", err, valid)
		}
		if split := rawjson.Split(data); err == nil && !reflect.DeepEqual(split, object) {
			t.Errorf("it was split as %s", split.JSON())
		}
		rewritten := object.JSON()
		if valid && value.Kind() == '[' {
			rewritten = rawjson.Array(rawjson.Elements(data)...)
		} else if err != nil {
			return
		}
		got, _ := tokensOf(rewritten)
		if want, _ := tokensOf(data); got != want {
			t.Errorf("it was written back as %s", rewritten)
		}
	})
}

func FuzzAStrictObjectIsUnambiguousAndShallow(f *testing.F) {
	const maxDepth = 3
	addJSON(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		value := jsontext.Value(data)
		_, depth := tokensOf(data)
		_, err := rawjson.ParseStrictObject(data, maxDepth)
		if want := value.IsValid() && value.Kind() == '{' && depth <= maxDepth; (err == nil) != want {
			t.Errorf("got %v, want acceptance to be %t", err, want)
		}
	})
}

func FuzzAnOutlineKeepsTheTopLevelHoweverItComes(f *testing.F) {
	addJSON(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		var outline rawjson.Outline
		for piece := range slices.Chunk(data, 1+len(data)%5) {
			outline.Add(piece)
		}
		want, err := rawjson.ParseObject(data)
		if err != nil || len(outline.Text) == rawjson.MaxOutline {
			return
		}
		emptied := map[jsontext.Kind]jsontext.Value{'{': []byte("{}"), '[': []byte("[]")}
		for i, member := range want {
			if empty := emptied[member.Value.Kind()]; empty != nil {
				want[i].Value = empty
			}
		}
		if got, err := rawjson.ParseObject(outline.Text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("its outline is %s, want %s", outline.Text, want.JSON())
		}
	})
}

func FuzzQuotedTextReadsBack(f *testing.F) {
	for _, seed := range []string{"", `"\`, "<я>\u2028\x00", "\xff\xfe"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if quoted := rawjson.Quote(text); !quoted.IsValid() || rawjson.Unquote(quoted) != string([]rune(text)) {
			t.Errorf("it was quoted as %s", quoted)
		}
	})
}
