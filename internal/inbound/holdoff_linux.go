package inbound

import (
	"cmp"

	"golang.org/x/sys/unix"
)

func (p port) HoldOff() error {
	const flagsOffset, syn = 13, 0x02 // in a TCP header
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: 1<<32 - 1},
	}
	socket, err := p.SyscallConn()
	if err != nil {
		return err
	}
	var refusal error
	err = socket.Control(func(fd uintptr) {
		refusal = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]})
	})
	return cmp.Or(err, refusal)
}
