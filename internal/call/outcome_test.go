package call_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/tool"
)

func TestAnswerTextIsWhatAModelShouldRead(t *testing.T) {
	for name, c := range map[string]struct{ result, want string }{
		"nothing":         {`{"content":[]}`, "The tool succeeded and returned nothing."},
		"data alone":      {`{"content":[],"structuredContent":{"n":7300000000000000123}}`, `{"n":7300000000000000123}`},
		"data restated":   {`{"content":[{"type":"text","text":"{ \"b\":2, \"a\":1 }"}],"structuredContent":{"a":1,"b":2}}`, `{ "b":2, "a":1 }`},
		"text wrapped":    {`{"content":[{"type":"text","text":"free"}],"structuredContent":{"result":"free"}}`, "free"},
		"list wrapped":    {`{"content":[{"type":"text","text":"[1]"}],"structuredContent":{"result":[1]}}`, "[1]"},
		"text beside":     {`{"content":[{"type":"text","text":"Found."}],"structuredContent":{"a":1}}`, "Found.\n" + `{"a":1}`},
		"image":           {`{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"},{"type":"text","text":"x"}]}`, "[image image/png, not shown]\nx"},
		"files and links": {`{"content":[{"type":"resource","resource":{"uri":"a:b","blob":"AAAA"}},{"type":"resource_link","name":"n","uri":"c:d"}]}`, "[file: a:b]\n[link: n c:d]"},
	} {
		if got := (call.Outcome{Status: tool.OK, Result: jsontext.Value(c.result)}).Answer(1024).Text; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLongTextIsCutAtACharacterAndDataStaysWhole(t *testing.T) {
	data := `{"rows":"` + strings.Repeat("я", 2000) + `"}`
	answer := call.Outcome{Status: tool.OK, Result: jsontext.Value(`{"content":[],"structuredContent":` + data + `}`)}.Answer(1024)
	if len(answer.Text) > 1024 || !utf8.ValidString(answer.Text) || !strings.Contains(answer.Text, "[Cut: ") {
		t.Errorf("got %d bytes ending %q", len(answer.Text), answer.Text[len(answer.Text)-100:])
	}
	if string(answer.Data) != data {
		t.Error("the data was changed")
	}
}
