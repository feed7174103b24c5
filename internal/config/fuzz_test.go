package config

import (
	"bytes"
	"encoding"
	"maps"
	"os"
	"testing"

	"toolgate/internal/fault"
)

func FuzzAnAcceptedFileExportsAndReadsBack(f *testing.F) {
	example, err := os.ReadFile("testdata/toolgate.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(example)
	for _, seed := range []string{
		"\ufeffversion: 1\r\nservers: {a: {url: 'https://example.com/${A}', title: \"$${B}\"}}\r\n", `{"version":1,"agents":{"a":{"prompt":"null"}}}`,
		"version: 1\nservers:\n  a: &s {transport: tunnel}\n  b: *s\n", "version: 1\nservers: &a {b: *a}", "version: 1\nversion: 1", "\xff\xfev\x00", "- a\n\tb", "",
	} {
		f.Add([]byte(seed))
	}
	lookupEnv := func(string) (string, bool) { return "a-value-of-the-environment-0123456789", true }
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("t.yaml", data, lookupEnv)
		if err != nil {
			if fault.From(err).Code == fault.Internal {
				t.Errorf("the error is not fit to be shown: %v", err)
			}
			return
		}
		exported, err := file.Document.YAML()
		if err != nil {
			t.Fatal(err)
		}
		again, err := Parse("export.yaml", exported, nil)
		if err != nil {
			t.Fatalf("%v in\n%s", err, exported)
		}
		if second, _ := again.Document.YAML(); !bytes.Equal(second, exported) {
			t.Errorf("the export\n%s\nread back as\n%s", exported, second)
		}
	})
}

func FuzzUnitsReadBackEqual(f *testing.F) {
	for _, seed := range []string{"1d12h", "106751d23h47m16.854775807s", "106752d", "-1s", "1.5ms", "0", "64 KiB", "8589934592GiB", "4MB", "20/Hour", "0/day", "d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		readsBack(t, text, func(d Duration) bool { return d >= 0 })
		readsBack(t, text, func(s Size) bool { return s >= 0 })
		readsBack(t, text, func(r Rate) bool { return r.Calls > 0 && r.Window() > 0 })
	})
}

func readsBack[T comparable, P interface {
	*T
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}](t *testing.T, text string, sound func(T) bool) {
	var read, again T
	if P(&read).UnmarshalText([]byte(text)) != nil {
		return
	}
	written, _ := P(&read).MarshalText()
	if err := P(&again).UnmarshalText(written); err != nil || again != read || !sound(read) {
		t.Errorf("%T %s read back as %v: %v", read, written, again, err)
	}
}

func FuzzHeaderLinesReadBack(f *testing.F) {
	for _, seed := range []string{"A: b\r\n\r\nC:d: e\n", "A", "A: 1\nA: 2", ": x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		headers, err := ParseHeaders(text)
		if err != nil {
			return
		}
		if again, err := ParseHeaders(FormatHeaders(headers)); err != nil || !maps.Equal(again, headers) {
			t.Errorf("%q read back as %q: %v", headers, again, err)
		}
	})
}
