package toolsts_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/connector/toolsts"
	"toolgate/internal/testenv"
)

// hangLimit ends a process that a failing test would wait on for ever.
const hangLimit = time.Minute

// header starts most test files: tool(name, input, run) defines a tool.
const header = `import { defineTool } from "toolgate"; ` +
	`const tool = (name, input, run = (args) => args) => defineTool({ name, description: "", input, run });`

type files map[string]string

func onEachRuntime(t *testing.T, test func(t *testing.T, runtime string)) {
	t.Parallel()
	t.Run("node", func(t *testing.T) { test(t, testenv.Node(t)) })
	t.Run("bun", func(t *testing.T) { test(t, testenv.Bun(t)) })
}

// project writes the files into a folder with an awkward name, and returns the
// path of its tools.ts.
func project(t *testing.T, contents files) string {
	t.Helper()
	temp, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir := filepath.Join(temp, "Моя клініка (№1) #2 100%")
	for name, text := range contents {
		write(t, filepath.Join(dir, name), text)
	}
	return filepath.Join(dir, "tools.ts")
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path+".new", []byte(text), 0o644))
	must(t, os.Rename(path+".new", path))
}

// install links a package of the repository into a project.
func install(t *testing.T, entry, name string) {
	t.Helper()
	modules := filepath.Join(filepath.Dir(entry), "node_modules")
	must(t, os.MkdirAll(modules, 0o755))
	must(t, os.Symlink(testenv.NodeModule(t, name), filepath.Join(modules, name)))
}

func open(t *testing.T, runtime, entry string) *toolsts.Program {
	t.Helper()
	program, err := toolsts.Open(entry, toolsts.Options{Runtime: runtime})
	must(t, err)
	t.Cleanup(func() { must(t, program.Close()) })
	return program
}

// A session talks to a running program in raw lines, so that no client library
// hides what is on the wire.
type session struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr strings.Builder
}

func serve(t *testing.T, runtime, source string) *session {
	t.Helper()
	return start(t, open(t, runtime, project(t, files{"tools.ts": header + source})))
}

func start(t *testing.T, program *toolsts.Program, env ...string) *session {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	argv := program.Command()
	s := &session{t: t, cmd: exec.CommandContext(ctx, argv[0], argv[1:]...)}
	s.cmd.Env = append(os.Environ(), env...)
	s.cmd.Stderr = &s.stderr
	s.cmd.WaitDelay = hangLimit
	stdout, err := s.cmd.StdoutPipe()
	must(t, err)
	s.stdout = bufio.NewReader(stdout)
	s.stdin, err = s.cmd.StdinPipe()
	must(t, err)
	must(t, s.cmd.Start())
	t.Cleanup(func() {
		defer cancel()
		if s.cmd.ProcessState == nil {
			s.finish()
		}
	})
	return s
}

// finish closes stdin, checks that nothing unread follows, and returns the exit
// status and the log.
func (s *session) finish() (int, string) {
	s.t.Helper()
	_ = s.stdin.Close()
	if rest, _ := io.ReadAll(s.stdout); len(rest) > 0 {
		s.t.Errorf("unexpected output: %s", rest)
	}
	_ = s.cmd.Wait()
	return s.cmd.ProcessState.ExitCode(), s.stderr.String()
}

func (s *session) send(line string) {
	s.t.Helper()
	_, err := io.WriteString(s.stdin, line+"\n")
	must(s.t, err)
}

func (s *session) next() string {
	s.t.Helper()
	line, err := s.stdout.ReadString('\n')
	if err != nil {
		status, log := s.finish()
		s.t.Fatalf("the program ended with status %d: %s", status, log)
	}
	return strings.TrimSuffix(line, "\n")
}

func request(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`, id, method, params)
}

func callOf(id any, name, args string) string {
	return request(id, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, args))
}

// ask sends a request and returns its result.
func (s *session) ask(line string) string {
	s.t.Helper()
	s.send(line)
	return s.result()
}

func (s *session) result() string {
	s.t.Helper()
	var reply struct {
		Result jsontext.Value `json:"result"`
	}
	line := s.next()
	if err := json.Unmarshal([]byte(line), &reply); err != nil || reply.Result == nil {
		s.t.Fatalf("want a result, got %s (%v)", line, err)
	}
	return string(reply.Result)
}

// call returns a tool's text, after "error: " for a tool error.
func (s *session) call(name, args string) string {
	s.t.Helper()
	s.send(callOf(1, name, args))
	return s.text()
}

func (s *session) text() string {
	s.t.Helper()
	var result struct {
		Content []map[string]string `json:"content"`
		IsError bool                `json:"isError"`
	}
	must(s.t, json.Unmarshal([]byte(s.result()), &result))
	if result.IsError {
		return "error: " + result.Content[0]["text"]
	}
	return result.Content[0]["text"]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func contains(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("want %q in:\n%v", part, got)
		}
	}
}
