// Package process runs one child process so that nothing of it outlives us:
// not the child, and not what the child starts.
package process

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// stopGrace is how long a child gets after each request to end: first its
	// closed stdin, then a signal.
	stopGrace = 2 * time.Second
	// linger is how far apart a child's exit and the end of its stdout may lie.
	// A descendant can hold the pipe open for ever.
	linger = time.Second
)

// A Process is a child and all of its descendants.
type Process struct {
	stdin   *os.File
	outputs []*os.File
	group   *group
	state   *os.ProcessState // set before exited is closed

	exited  chan struct{} // the child itself is gone
	silent  chan struct{} // stdout has ended
	gone    chan struct{} // both, and stderr has ended too
	stopped sync.Once
}

// Start runs a command without our own secrets in its environment. Each of
// stdout and stderr runs in its own goroutine, and must read to the end,
// unless stdout gives up on the child.
// The caller must call [Process.Stop], also after the child has exited.
func Start(command []string, stdout, stderr func(io.Reader)) (*Process, error) {
	// Our own pipes, since those of exec.Cmd are closed at exit, read or not.
	childIn, in, errIn := os.Pipe()
	out, childOut, errOut := os.Pipe()
	log, childLog, errLog := os.Pipe()
	defer closeAll(childIn, childOut, childLog)

	cmd := exec.Command(command[0], command[1:]...) //nolint:noctx // Stop ends it, with its descendants
	cmd.Env = environment(os.Environ())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, childLog
	p := &Process{
		stdin: in, outputs: []*os.File{out, log},
		exited: make(chan struct{}), silent: make(chan struct{}), gone: make(chan struct{}),
	}
	err := errors.Join(errIn, errOut, errLog)
	if err == nil {
		p.group, err = startGroup(cmd)
	}
	if err != nil {
		closeAll(in, out, log)
		return nil, explain(command[0], err)
	}

	var readers sync.WaitGroup
	readers.Go(func() { stdout(out); close(p.silent) })
	readers.Go(func() { stderr(log) })
	go func() {
		_ = cmd.Wait() // the state says more than the error
		p.state = cmd.ProcessState
		p.group.terminate()
		close(p.exited)
		readers.Wait()
		close(p.gone)
	}()
	return p, nil
}

// Write writes to the child's stdin. It blocks while the child does not read,
// until [Process.CloseInput] or [Process.Stop].
func (p *Process) Write(data []byte) (int, error) { return p.stdin.Write(data) }

// CloseInput closes the child's stdin.
func (p *Process) CloseInput() { closeAll(p.stdin) }

// Wait blocks until the child can say nothing more, and tells why in words
// that follow its name, such as "exited with code 3".
func (p *Process) Wait() string {
	select {
	case <-p.exited:
		closesWithin(p.silent, linger)
	case <-p.silent:
		if !closesWithin(p.exited, linger) {
			return "closed its stdout"
		}
	}
	if p.state.Exited() {
		return fmt.Sprintf("exited with code %d", p.state.ExitCode())
	}
	return fmt.Sprintf("was ended (%s)", p.state)
}

// Stop closes stdin, then asks, then kills, and returns when all is over.
func (p *Process) Stop() {
	p.stopped.Do(func() {
		p.CloseInput()
		if !closesWithin(p.exited, stopGrace) {
			p.group.terminate()
		}
		closesWithin(p.gone, stopGrace)
		p.group.kill()
		<-p.exited
		p.group.release()
		closesWithin(p.gone, linger)
		closeAll(p.outputs...)
		<-p.gone
	})
}

func environment(ours []string) []string {
	// Python on Windows would write in the system's code page. It comes first,
	// so that the user's own value wins.
	theirs := []string{"PYTHONUTF8=1"}
	for _, variable := range ours {
		if !strings.HasPrefix(strings.ToUpper(variable), "TOOLGATE_") {
			theirs = append(theirs, variable)
		}
	}
	return theirs
}

func explain(name string, err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the command %q was not found: install it, or give its full path", name)
	}
	return fmt.Errorf("the command %q could not be run: %w", name, err)
}

func closesWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // a pipe has nothing to flush
	}
}
