package outbound

import (
	"fmt"
	"net/netip"
	"slices"
	"syscall"
)

// metadataServices are where clouds hand out credentials, outside the
// link-local ranges.
var metadataServices = []netip.Addr{
	netip.MustParseAddr("100.100.100.200"), // Alibaba
	netip.MustParseAddr("168.63.129.16"),   // Azure
	netip.MustParseAddr("192.0.0.192"),     // Oracle
	netip.MustParseAddr("fd00:ec2::254"),   // AWS
	netip.MustParseAddr("fd20:ce::254"),    // Google
}

var (
	carrierNAT = netip.MustParsePrefix("100.64.0.0/10")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// CheckAddress returns why a server may not have this address, or nil.
// Private addresses are allowed unless refusePrivate is set: they are where
// a company's systems are.
func CheckAddress(addr netip.Addr, refusePrivate bool) error {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	switch {
	case addr.IsLinkLocalUnicast(), addr.IsMulticast(), slices.Contains(metadataServices, addr):
		return fmt.Errorf("%s is a link-local, multicast or cloud metadata address, which Toolgate never calls", addr)
	case refusePrivate && (addr.IsPrivate() || addr.IsLoopback() || addr.IsUnspecified() || carrierNAT.Contains(addr)):
		return fmt.Errorf("%s is a private address, and settings.refuse_private_addresses is on; use a connector", addr)
	}
	return nil
}

// guard checks the address after name resolution, so no name can hide one.
func guard(refusePrivate func() bool) func(network, address string, _ syscall.RawConn) error {
	return func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return CheckAddress(target.Addr(), refusePrivate != nil && refusePrivate())
	}
}
