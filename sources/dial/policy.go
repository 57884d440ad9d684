package dial

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
	"time"
)

// ErrNotAllowed is the error of a dial to an address that the policy forbids.
var ErrNotAllowed = errors.New("address not allowed")

// Policy says which addresses may be dialed. The zero value allows any.
type Policy struct {
	restricted bool
	networks   []netip.Prefix
}

// Only allows the given networks and nothing else. With none, it allows nothing.
func Only(networks ...netip.Prefix) Policy { return Policy{restricted: true, networks: networks} }

// Restricted reports whether the policy came from Only.
func (p Policy) Restricted() bool { return p.restricted }

// Allows reports whether an address may be dialed.
func (p Policy) Allows(address netip.Addr) bool {
	if !p.restricted {
		return true
	}
	// The unspecified address reaches this machine, whatever network it seems to lie in.
	address = address.Unmap().WithZone("")
	return !address.IsUnspecified() &&
		slices.ContainsFunc(p.networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

// NetDialer enforces the policy after name resolution, on the address that is about to be
// connected, so that neither a DNS answer nor a server's redirect can get around it.
func (p Policy) NetDialer() *net.Dialer {
	return &net.Dialer{Timeout: 10 * time.Second, Control: func(network, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil || network != "tcp4" && network != "tcp6" || !p.Allows(target.Addr()) {
			return ErrNotAllowed
		}
		return nil
	}}
}
