package rawjson_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"toolgate/internal/rawjson"
)

func TestFirstAgreesWithTheLibrary(t *testing.T) {
	for _, text := range []string{` [ 1.0 , "]" , {"a":[],"a":2}, null ] `, `[]`, `[1,]`, `[1] 2`, `[1`, `{}`, `null`, ``} {
		var want []jsontext.Value
		if json.Unmarshal([]byte(text), &want, rawjson.Tolerant) != nil {
			want = nil
		}
		for _, n := range []int{9, 2, 0} {
			if diff := cmp.Diff(want[:min(n, len(want))], rawjson.First(jsontext.Value(text), n)); diff != "" {
				t.Errorf("the first %d of %s (-want +got):\n%s", n, text, diff)
			}
		}
	}
}

func TestMapCopiesOnlyAnArrayThatChanges(t *testing.T) {
	array := jsontext.Value(`[ 1, "two", 3 ]`)
	for old, want := range map[string]string{`1`: `[0,"two",3]`, `"two"`: `[1,0,3]`, `3`: `[1,"two",0]`, `4`: string(array)} {
		got := rawjson.Map(array, func(element jsontext.Value) jsontext.Value {
			if string(element) == old {
				return jsontext.Value("0")
			}
			return element
		})
		if same := &got[0] == &array[0]; string(got) != want || same != (old == "4") {
			t.Errorf("without %s it is %s, want %s; in the same memory: %t", old, got, want, same)
		}
	}
}

func TestALongArrayIsReadInLittleMemory(t *testing.T) {
	long, count := jsontext.Value("["+strings.Repeat("0,", 9_999)+"0]"), 0
	allocations := testing.AllocsPerRun(1, func() {
		count = len(rawjson.First(long, 3))
		for range rawjson.InTurn(long) {
			count++
		}
	})
	if count != 10_003 || allocations > 50 {
		t.Errorf("%d elements took %v allocations", count, allocations)
	}
}

func TestADiffOfDeepValuesIsNoVasterThanThey(t *testing.T) {
	deep := jsontext.Value(strings.Repeat("[", 3000) + strings.Repeat("]", 3000))
	if diff := rawjson.Diff(jsontext.Value(`{"a":1}`), deep); len(diff) > 2*len(deep) || !strings.Contains(diff, `-  "a": 1`) {
		t.Errorf("the diff has %d bytes: %.80s", len(diff), diff)
	}
}
