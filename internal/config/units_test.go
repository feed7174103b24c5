package config

import (
	stdjson "encoding/json"
	"testing"

	"github.com/go-json-experiment/json"
)

func TestValuesTakeTheirShortestFormInBothJSONLibraries(t *testing.T) {
	type values struct {
		D Duration `json:"d,omitzero"`
		S Size     `json:"s,omitzero"`
		G Grant    `json:"g,omitzero"`
	}
	const refused = ""
	for _, c := range [][3]string{
		{"d", `"500ms"`, `"500ms"`}, {"d", `"60s"`, `"1m"`}, {"d", `"1.5h"`, `"90m"`},
		{"d", `"720h"`, `"30d"`}, {"d", `"1d12h"`, `"36h"`}, {"d", `"1001us"`, `"1001us"`},
		{"d", `"60"`, refused}, {"d", `60`, refused}, {"d", `""`, refused}, {"d", `"d"`, refused},
		{"d", `"-1s"`, refused}, {"d", `"-1d"`, refused}, {"d", `"999999d"`, refused},
		{"s", `"512B"`, `"512B"`}, {"s", `"1536 KiB"`, `"1536KiB"`}, {"s", `"4096KiB"`, `"4MiB"`},
		{"s", `"4MB"`, refused}, {"s", `"4"`, refused}, {"s", `"-1B"`, refused}, {"s", `"9999999999999GiB"`, refused},
		{"g", `"allow"`, `"allow"`}, {"g", `{"right":"deny"}`, `"deny"`},
		{"g", `true`, refused}, {"g", `{"right":"allow","unless":"x"}`, refused},
	} {
		in, want := []byte(`{"`+c[0]+`":`+c[1]+`}`), `{"`+c[0]+`":`+c[2]+`}`
		var ours, standard values
		ourErr, standardErr := json.Unmarshal(in, &ours), stdjson.Unmarshal(in, &standard)
		if c[2] == refused {
			if ourErr == nil || standardErr == nil {
				t.Errorf("%s: got %v and %v, want errors", in, ourErr, standardErr)
			}
			continue
		}
		ourText, _ := json.Marshal(ours)
		standardText, _ := stdjson.Marshal(standard)
		if string(ourText) != want || string(standardText) != want {
			t.Errorf("%s became %s (%v) and %s (%v), want %s", in, ourText, ourErr, standardText, standardErr, want)
		}
	}
}
