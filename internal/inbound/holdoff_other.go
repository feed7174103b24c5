//go:build !linux

package inbound

// HoldOff needs a socket filter, which only Linux has.
func (port) HoldOff() error { return nil }
