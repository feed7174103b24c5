package app

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// holdOffNewConnections has the system ignore each attempt to connect. Closing a
// listener resets the connections that it has not handed over yet, and a proxy cannot
// know that their requests were unread. One that is held off is refused at its
// next try, and so goes to another replica.
func holdOffNewConnections(listener net.Listener) {
	socket, plain := listener.(syscall.Conn)
	if !plain {
		return
	}
	const flagsOffset, syn = 13, 0x02 // in a TCP header
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: 1<<32 - 1},
	}
	if raw, err := socket.SyscallConn(); err == nil { // without the filter, the rare reset is all that is lost
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]})
		})
	}
}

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
