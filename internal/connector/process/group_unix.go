//go:build unix

package process

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// guardScript ends its own process group once its stdin closes, which the
// kernel does for us when we are killed. A parent-death signal would reach the
// wrapper (npx, a shell) and miss the server, and only Linux has one.
const guardScript = `trap '' TERM HUP; read -r _; kill -s TERM 0; sleep 2; kill -s KILL 0`

// A group is the process group that the child leads. Its guard is a member, so
// the group's number cannot pass to a stranger while we may still signal it.
type group struct {
	leader *os.Process
	guard  *exec.Cmd // nil on a system with no shell
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &group{leader: cmd.Process}

	guard := exec.Command("/bin/sh", "-c", guardScript, "toolgate-guard") //nolint:noctx // dies with the group
	guard.Env = []string{"PATH=/usr/bin:/bin"}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Pid}
	if _, err := guard.StdinPipe(); err == nil && guard.Start() == nil {
		g.guard = guard
	}
	return g, nil
}

func (g *group) terminate() { _ = syscall.Kill(-g.leader.Pid, syscall.SIGTERM) }

func (g *group) kill() {
	_ = syscall.Kill(-g.leader.Pid, syscall.SIGKILL)
	_ = g.leader.Kill() // in case it moved to another group
}

// release reaps the guard, and the orphans that fall to us as the first
// process of a container. The leader must have been waited for.
func (g *group) release() {
	if g.guard != nil {
		_ = g.guard.Wait()
	}
	for {
		if _, err := syscall.Wait4(-g.leader.Pid, nil, 0, nil); err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}
