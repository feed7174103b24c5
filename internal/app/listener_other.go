//go:build !linux

package app

import "net"

// holdOffNewConnections needs a socket filter, which only Linux has.
func holdOffNewConnections(net.Listener) {}

func makeRoomForConnections() {}
