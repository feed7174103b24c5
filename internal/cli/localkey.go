package cli

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// A running gateway leaves an admin key where only its own user can read it,
// so that commands on its machine need no set-up. The key dies with the
// process, and is filed by address, so it is never sent anywhere else.

func leaveLocalKey(address, key string) (remove func(), _ error) {
	file, err := localKeyFile(address)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	return func() {
		// A successor may have taken the address during the drain.
		if findLocalKey(address) == key {
			_ = os.Remove(file)
		}
	}, os.WriteFile(file, []byte(key), 0o600)
}

// findLocalKey returns "" if no gateway of this user listens at host:port.
func findLocalKey(address string) string {
	file, err := localKeyFile(strings.Replace(address, "localhost:", "127.0.0.1:", 1))
	if err != nil {
		return ""
	}
	key, _ := os.ReadFile(file)
	return string(key)
}

func localKeyFile(address string) (string, error) {
	folder, err := os.UserCacheDir()
	return filepath.Join(folder, "toolgate", url.QueryEscape(address)+".key"), err
}

// localAddress returns where this machine reaches a listener.
func localAddress(listening net.Addr) string {
	if tcp, ok := listening.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return (&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: tcp.Port}).String()
	}
	return listening.String()
}
