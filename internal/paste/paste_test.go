package paste

import (
	"os/exec"
	"testing"
)

func TestQuotedWordsReachTheProgramUnchanged(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh here")
	}
	for _, word := range []string{"http://[::1]:1/a b", "it's", `$HOME;"*"`, "~", "plain"} {
		got, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+QuoteSh(word)).Output()
		if err != nil || string(got) != word {
			t.Errorf("%q arrived as %q (%v)", word, got, err)
		}
	}
}

func TestPowerShellQuotesAreDoubled(t *testing.T) {
	if got, want := quotePowerShell("a'b’$c"), "'a''b’’$c'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
