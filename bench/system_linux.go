package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// ticksPerSecond is the unit of CPU time in /proc.
const ticksPerSecond = 100

// dieWithParent leaves no process behind even if the benchmark is killed.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

func processorName() string {
	return cmp.Or(procField("/proc/cpuinfo", "model name"), "An unnamed processor")
}

func (p *process) usage() usage {
	folder := fmt.Sprintf("/proc/%d/", p.cmd.Process.Pid)
	mebibytes := func(name string) float64 {
		return number(strings.TrimSuffix(procField(folder+"status", name), " kB")) / 1024
	}
	u := usage{cpuSeconds: math.NaN(), residentMiB: mebibytes("VmRSS"), peakMiB: mebibytes("VmHWM")}

	const userTime, systemTime = 13, 14 // see proc_pid_stat(5); our programs' names hold no space
	stat, _ := os.ReadFile(folder + "stat")
	if fields := strings.Fields(string(stat)); len(fields) > systemTime {
		u.cpuSeconds = (number(fields[userTime]) + number(fields[systemTime])) / ticksPerSecond
	}
	return u
}

// procField returns the value of a file's first "name: value" line, or "".
func procField(file, name string) string {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}
