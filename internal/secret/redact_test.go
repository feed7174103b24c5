package secret_test

import (
	"bytes"
	"flag"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"toolgate/internal/rawjson"
	"toolgate/internal/secret"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	m.Run()
}

func TestOnlyTheSecretChangesInJSON(t *testing.T) {
	for _, c := range []struct{ name, secret, in, want string }{
		{"literal", "swordfish", `{ "a" : "a swordfish\u0021", "n": 1.50e+400 }`, `{ "a" : "a [secret]\u0021", "n": 1.50e+400 }`},
		{"twice", "swordfish", `"swordfishswordfish"`, `"[secret][secret]"`},
		{"name", "swordfish", `{"swordfish":1,"swordfish":"\ud800"}`, `{"[secret]":1,"[secret]":"\ud800"}`},
		{"number", "12345678", `[12345678, -9123456780.5,1234567]`, `["[secret]", "-9[secret]0.5",1234567]`},
		{"escaped slash", "ab/cd+ef==", `"ab\/cd\u002Bef\u003d\u003D"`, `"[secret]"`},
		{"nested", `pass"word`, `"{\"p\":\"pass\\\"word\"}"`, `"{\"p\":\"[secret]\"}"`},
		{"after a backslash", "swordfish", `"C:\\swordfish\\"`, `"C:\\[secret]\\"`},
		{"URL", "a b/c+d=é1", `["a+b%2fc%2bd%3d%c3%a91","a%20b/c+d=%C3%A91"]`, `["[secret]","[secret]"]`},
		{"encoded twice", "ab/cd/ef", `"ab%252Fcd%252Fef"`, `"[secret]"`},
		{"percent in the secret", "100%25sure", `"100%25sure 100%2525sure"`, `"[secret] [secret]"`},
		{"starts inside an escape", "never-tell", `"a\never-tell"`, `"a[secret]"`},
		{"ends inside an escape", `password\`, `"password\" x"`, `"[secret] x"`},
		{"across values", `ab","cdef`, `["ab","cdef"]`, `["ab","cdef"]`},
		{"nearly", "swordfish", `"swordfisH swordfis%"`, `"swordfisH swordfis%"`},
		{"broken JSON", "swordfish", `["ok", swordfish`, `["ok", [secret]`},
	} {
		if got := secret.NewRedactor(c.secret).JSON(jsontext.Value(c.in)); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestOverlappingSecretsLeaveNoPart(t *testing.T) {
	r := secret.NewRedactor("efghijklmn", "abcdefgh", "abcdefghij")
	if got := r.Text("<abcdefghijklmn>"); got != "<[secret]>" {
		t.Errorf("got %s", got)
	}
}

func TestShortSecretsAreLeftAlone(t *testing.T) {
	r := secret.NewRedactor("", "1234567", "пароль1")
	if r != nil || r.Text("1234567") != "1234567" || string(r.JSON(jsontext.Value("1234567"))) != "1234567" {
		t.Errorf("got the redactor %v, want a nil one that changes nothing", r)
	}
}

// escape writes the inside of a JSON string, in a style drawn for each character.
func escape(t *rapid.T, text string, mayEscapeLetters bool) string {
	var out strings.Builder
	for _, r := range text {
		quoted := rawjson.Quote(string(r))
		isLetter := r < 0x80 && url.QueryEscape(string(r)) == string(r)
		switch style := rapid.SampledFrom([]string{"", "/", `\u%04x`, `\u%04X`}).Draw(t, "style"); {
		case style == "/" && r == '/':
			out.WriteString(`\/`)
		case len(style) > 1 && (mayEscapeLetters || !isLetter):
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&out, style, unit)
			}
		default:
			out.Write(quoted[1 : len(quoted)-1])
		}
	}
	return out.String()
}

func TestEverySpellingOfASecretIsRemoved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringOfN(rapid.RuneFrom([]rune("aZ25un \"\\/%+=&<\n\tяé😀")), 8, 20, -1).Draw(t, "secret")
		spelled := password
		switch rapid.IntRange(0, 4).Draw(t, "encoding") {
		case 1:
			spelled = url.QueryEscape(password)
		case 2:
			spelled = url.PathEscape(password)
		case 3:
			spelled = escape(t, password, true)
		case 4:
			spelled = url.QueryEscape(escape(t, password, true))
		}
		r := secret.NewRedactor(password)
		if got := r.Text("(" + spelled + ")"); got != "([secret])" {
			t.Fatalf("%q became %q", spelled, got)
		}
		in := `{"k": "(` + escape(t, spelled, spelled == password) + `)"}`
		if got := r.JSON(jsontext.Value(in)); string(got) != `{"k": "([secret])"}` {
			t.Fatalf("%s became %s", in, got)
		}
	})
}

func TestRedactedJSONStaysValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("n0u\"\\\n%,")), 10, 30, -1).Draw(t, "text")
		in := jsontext.Value(`["` + escape(t, text, true) + `",-1.23456789e10]`)
		start := rapid.IntRange(0, len(in)-8).Draw(t, "start")
		if got := secret.NewRedactor(string(in[start : start+8])).JSON(in); !got.IsValid(rawjson.Tolerant) {
			t.Fatalf("%s became %s", in, got)
		}
	})
}

func cleanResult(row string) jsontext.Value {
	return jsontext.Value(`"` + strings.Repeat(row, 1<<20/len(row)) + `"`)
}

const nestedRow = `{\"name\":\"Anna Berg\",\"visit\":\"2026-03-01T10:00\",\"link\":\"/a%20b\"},\n`

func TestCleanResultIsNotCopied(t *testing.T) {
	r, in := secret.NewRedactor("sk-live-4f9a/Qx81+ZpLm0e", "пароль клиники"), cleanResult(nestedRow+`\u043f\u0430\u0440\u043e\u043b\u044c \u043a`)
	var got jsontext.Value
	if allocations := testing.AllocsPerRun(2, func() { got = r.JSON(in) }); allocations != 0 || &got[0] != &in[0] {
		t.Errorf("%v allocations, want none and the same bytes", allocations)
	}
}

func BenchmarkCleanResult(b *testing.B) {
	const token = "sk-live-4f9a/Qx81+ZpLm0e"
	r := secret.NewRedactor(token)
	for name, row := range map[string]string{
		"nested":  nestedRow,
		"prose":   "The schedule has several free slots this week. ",
		"escaped": `\u0417\u0430\u043f\u0438\u0441\u044c \u043a \u0432\u0440\u0430\u0447\u0443 `,
	} {
		in := cleanResult(row)
		b.Run(name+"/redact", func(b *testing.B) {
			b.SetBytes(int64(len(in)))
			for b.Loop() {
				r.JSON(in)
			}
		})
		b.Run(name+"/contains", func(b *testing.B) {
			b.SetBytes(int64(len(in)))
			for b.Loop() {
				_ = bytes.Contains(in, []byte(token))
			}
		})
	}
}
