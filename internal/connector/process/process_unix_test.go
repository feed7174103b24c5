//go:build unix

package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// stubborn is a wrapper around a server that ignores both its stdin and SIGTERM.
// The server holds the named pipe $0 open for as long as it lives.
const stubborn = `trap '' TERM; (exec 3>"$0"; exec sleep 60) & wait`

func TestMain(m *testing.M) {
	if pipe := os.Getenv("BE_THE_CONNECTOR"); pipe != "" {
		if p, err := Start([]string{"sh", "-c", stubborn, pipe}, discard, discard); err == nil {
			fmt.Println("started")
			p.Wait()
		}
		return
	}
	os.Exit(m.Run())
}

func discard(r io.Reader) { _, _ = io.Copy(io.Discard, r) }

func mustStart(t *testing.T, stdout func(io.Reader), script string, args ...string) *Process {
	t.Helper()
	p, err := Start(append([]string{"sh", "-c", script}, args...), stdout, discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	return p
}

func namedPipe(t *testing.T) string {
	t.Helper()
	path := t.TempDir() + "/alive"
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// awaitServer returns once the server holds the pipe. What it returns fails the
// test unless the server then dies.
func awaitServer(t *testing.T, path string) (wantDead func()) {
	t.Helper()
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closeAll(pipe) })
	return func() {
		t.Helper()
		closed := make(chan struct{})
		go func() { discard(pipe); close(closed) }()
		if !closesWithin(closed, 10*stopGrace) {
			t.Fatal("the server behind the wrapper is still alive")
		}
	}
}

func TestStopLeavesNoDescendantAndNoZombie(t *testing.T) {
	t.Parallel()
	pipe := namedPipe(t)
	p := mustStart(t, discard, stubborn, pipe)
	wantDead := awaitServer(t, pipe)
	p.Stop()
	wantDead()
	for _, pid := range []int{p.group.leader.Pid, p.group.guard.Process.Pid} {
		if syscall.Kill(pid, 0) == nil {
			t.Errorf("process %d was not reaped", pid)
		}
	}
}

func TestKillingTheConnectorLeavesNoDescendant(t *testing.T) {
	t.Parallel()
	pipe := namedPipe(t)
	connector := exec.CommandContext(t.Context(), os.Args[0])
	connector.Env = append(os.Environ(), "BE_THE_CONNECTOR="+pipe)
	stdout, _ := connector.StdoutPipe()
	if err := connector.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	wantDead := awaitServer(t, pipe)
	_ = connector.Process.Kill()
	_ = connector.Wait()
	wantDead()
}

func TestStopAsksGentlyFirst(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]int{
		`cat; exit 5`:                         5,
		`trap 'exit 6' TERM; sleep 60 & wait`: 6,
	} {
		p := mustStart(t, discard, script)
		p.Stop()
		if got := p.Wait(); got != "exited with code "+strconv.Itoa(want) {
			t.Errorf("%s: %s, want code %d", script, got, want)
		}
	}
}

func TestWaitSaysWhatHappened(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		`exit 3`:                          "exited with code 3",
		`trap '' TERM; sleep 60 & exit 4`: "exited with code 4",
		`kill -9 $$`:                      "was ended (signal: killed)",
		`exec >&-; cat >/dev/null`:        "closed its stdout",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			if got := mustStart(t, discard, script).Wait(); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestChildGetsNoSecretOfOurs(t *testing.T) {
	t.Setenv("TOOLGATE_TOKEN", "secret")
	t.Setenv("TOOLGATE_SECRET_KEY", "secret")
	t.Setenv("DATABASE_URL", "theirs")
	var printed []byte
	p := mustStart(t, func(r io.Reader) { printed, _ = io.ReadAll(r) }, "env")
	p.Stop()
	variables := strings.Split(string(printed), "\n")
	if slices.ContainsFunc(variables, func(v string) bool { return strings.HasPrefix(v, "TOOLGATE_") }) {
		t.Error("the child got a TOOLGATE_ variable")
	}
	for _, want := range []string{"DATABASE_URL=theirs", "PYTHONUTF8=1"} {
		if !slices.Contains(variables, want) {
			t.Errorf("the child lacks %s", want)
		}
	}
}
