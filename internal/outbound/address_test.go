package outbound

import (
	"net/netip"
	"testing"
)

// These addresses are only classified. Nothing here opens a connection.
func TestAddressesAreClassified(t *testing.T) {
	for _, c := range []struct {
		allowed, allowedIfPrivateIsRefused bool
		addresses                          []string
	}{
		{true, true, []string{"192.0.2.1", "172.32.0.1", "100.128.0.1", "2001:db8::1", "64:ff9b::192.0.2.1"}},
		{true, false, []string{
			"127.0.0.1", "127.9.9.9", "::1", "0.0.0.0", "::", "10.0.0.1", "172.16.0.1", "192.168.1.1",
			"100.64.0.1", "fd12::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1",
		}},
		{false, false, []string{
			"169.254.169.254", "169.254.0.1", "fe80::1", "fe80::1%eth0", "224.0.0.1", "ff02::1",
			"100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd00:ec2::254%eth0", "fd20:ce::254",
			"::ffff:169.254.169.254", "::ffff:168.63.129.16", "64:ff9b::169.254.169.254",
		}},
	} {
		for _, address := range c.addresses {
			for refusePrivate, want := range map[bool]bool{false: c.allowed, true: c.allowedIfPrivateIsRefused} {
				if err := CheckAddress(netip.MustParseAddr(address), refusePrivate); (err == nil) != want {
					t.Errorf("%s with refusePrivate %v: got %v, want allowed %v", address, refusePrivate, err, want)
				}
			}
		}
	}
}
