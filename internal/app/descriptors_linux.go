package app

import "golang.org/x/sys/unix"

// makeRoomForConnections grows the process's table of descriptors ahead of the first
// rush of callers. Linux would double it as they came, and each time stop accepting for
// some 15 ms. If this fails, it still does.
func makeRoomForConnections() {
	const room = 16 << 10 // at 8 bytes each
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return
	}
	if last, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, int(min(room, limit.Cur))-1); err == nil {
		_ = unix.Close(last)
	}
}
