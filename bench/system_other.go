//go:build !linux

package main

import (
	"math"
	"os/exec"
)

func dieWithParent(*exec.Cmd) {}

func processorName() string { return "An unnamed processor" }

func (*process) usage() usage {
	return usage{cpuSeconds: math.NaN(), residentMiB: math.NaN(), peakMiB: math.NaN()}
}
