package cli

import (
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func TestArgumentsAreShownAsTheyWillRun(t *testing.T) {
	for sent, want := range map[string]string{
		`7300000000000000123`:              `7300000000000000123`,
		`1.10`:                             `1.10`,
		`1e400`:                            `1e400`,
		`"\u041e\u043b\u044f <&> 予約"`:      `"Оля <&> 予約"`,
		"\"a\u202eb\u2066c\u200bd\"":       `"a\u202eb\u2066c\u200bd"`,
		"\"\u00a0\u3164\u2800\ufe0f\"":     `"\u00a0\u3164\u2800\ufe0f"`,
		"\"tag\U000e0041\u2028\u009b\"":    `"tag\udb40\udc41\u2028\u009b"`,
		`"line\nbreak, a written \\u202e"`: `"line\nbreak, a written \\u202e"`,
		`"half a pair \ud800"`:             `"half a pair \ud800"`,
	} {
		if got := revealJSON(jsontext.Value(sent)); got != want {
			t.Errorf("%q: got %s, want %s", sent, got, want)
		}
	}
}

func TestRevealingLosesNoCharacterAndLeavesNoControl(t *testing.T) {
	var all []rune
	for r := range unicode.MaxRune + 1 {
		all = append(all, r)
	}
	sent, err := json.Marshal(string(all))
	if err != nil {
		t.Fatal(err)
	}
	shown, read := revealJSON(sent), ""
	if err := json.Unmarshal([]byte(shown), &read); err != nil || read != string(all) {
		t.Errorf("what is shown does not mean what was sent (%v)", err)
	}
	if strings.ContainsFunc(shown, func(r rune) bool { return obeyed(r) || unicode.Is(unicode.Cf, r) }) {
		t.Error("a control or a format character is left")
	}
}
