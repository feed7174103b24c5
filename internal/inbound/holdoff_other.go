//go:build !linux

package inbound

// HoldOff needs a socket filter, which only Linux has.
func HoldOff(Listener) error { return nil }
