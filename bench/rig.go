package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

const (
	startTimeout = 2 * time.Minute
	// stopTimeout is how long a process may drain before it is killed.
	stopTimeout  = 5 * time.Second
	pollInterval = 20 * time.Millisecond
	// logTail is how many bytes of a dead process's log an error quotes.
	logTail = 2000
)

// A rig owns a temporary folder, the programs built there, and their processes.
type rig struct {
	folder    string
	processes []*process
	// afterwards is what to do once they have stopped.
	afterwards []func()
}

func newRig() (*rig, error) {
	folder, err := os.MkdirTemp("", "toolgate-bench")
	return &rig{folder: folder}, err
}

func (r *rig) close() error {
	return errors.Join(r.stopAll(), os.RemoveAll(r.folder))
}

func (r *rig) build(ctx context.Context) error {
	log.Print("building")
	// Under go test -race, the packages are compiled for that already.
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	cmd := exec.CommandContext(ctx, "go", "build", fmt.Sprint("-race=", race), "-o", filepath.Join(r.folder, "bin")+"/",
		"toolgate/cmd/toolgate", "toolgate/bench/bare", "toolgate/bench/load", "toolgate/bench/upstream")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// command prepares one of the built programs. It sees neither the user's own
// Toolgate settings nor their home, where a gateway would leave its local key.
func (r *rig) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(r.folder, "bin", program), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TOOLGATE_") })
	cmd.Env = append(cmd.Env, "HOME="+r.folder, "XDG_CACHE_HOME="+r.folder, "LocalAppData="+r.folder, "GORACE=atexit_sleep_ms=0")
	dieWithParent(cmd)
	return cmd
}

// A process runs until its rig stops it.
type process struct {
	url string // where it listens, if it does

	cmd     *exec.Cmd
	logFile string
	exited  chan struct{}
}

func (r *rig) start(cmd *exec.Cmd) (*process, error) {
	output, err := os.CreateTemp(r.folder, "log")
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, logFile: output.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // failure reads the status
		close(p.exited)
	}()
	r.processes = append(r.processes, p)
	return p, nil
}

var listening = regexp.MustCompile(`listening url=(\S+)\s`)

// serve starts a process that picks a free port, and waits for it to log which.
func (r *rig) serve(ctx context.Context, cmd *exec.Cmd) (*process, error) {
	p, err := r.start(cmd)
	if err != nil {
		return nil, err
	}
	return p, p.await(ctx, func() error {
		match := listening.FindStringSubmatch(p.log())
		if match == nil {
			return errors.New("it does not listen")
		}
		p.url = match[1]
		return nil
	})
}

// stopAll stops the newest process first, and reports those that had died.
func (r *rig) stopAll() (err error) {
	for _, p := range slices.Backward(r.processes) {
		err = errors.Join(err, p.failure())
		p.stop()
	}
	for _, do := range r.afterwards {
		do()
	}
	r.processes, r.afterwards = nil, nil
	return err
}

// retire stops one process before its time, and lets it drain.
func (r *rig) retire(p *process) {
	r.processes = slices.DeleteFunc(r.processes, func(other *process) bool { return other == p })
	p.stopWithin(time.Minute)
}

// await polls until ready returns nil.
func (p *process) await(ctx context.Context, ready func() error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pollInterval):
			continue
		case <-p.exited:
		case <-ctx.Done():
		}
		return fmt.Errorf("start %s: %w", p, err)
	}
}

func (p *process) stop() { p.stopWithin(stopTimeout) }

func (p *process) stopWithin(patience time.Duration) {
	if p.cmd.Process.Signal(os.Interrupt) == nil { // Windows has no such signal
		select {
		case <-p.exited:
		case <-time.After(patience):
		}
	}
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// failure returns nil while the process runs.
func (p *process) failure() error {
	select {
	case <-p.exited:
		text := p.log()
		return fmt.Errorf("%s ended early, with %s:\n%s", p, p.cmd.ProcessState, text[max(0, len(text)-logTail):])
	default:
		return nil
	}
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logFile)
	return string(text)
}

func (p *process) String() string { return filepath.Base(p.cmd.Path) }

// usage is what a process has cost so far. Where the system does not tell, it is NaN.
type usage struct {
	cpuSeconds, residentMiB, peakMiB float64
}
