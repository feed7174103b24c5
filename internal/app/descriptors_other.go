//go:build !linux

package app

func makeRoomForConnections() {}
