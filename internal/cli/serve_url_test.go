package cli

import "testing"

func TestAPublicURLIsTheStartOfALink(t *testing.T) {
	for flag, want := range map[string]string{"": "", "https://a.test/": "https://a.test", "http://a.test:81/gate": "http://a.test:81/gate"} {
		if got, err := readPublicURL(flag); got != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", flag, got, err, want)
		}
	}
	for _, flag := range []string{"a.test", "ftp://a.test", "https://u:p@a.test", "https://a.test/?", "https://a.test#x"} {
		if _, err := readPublicURL(flag); err == nil {
			t.Errorf("%q was taken", flag)
		}
	}
}
