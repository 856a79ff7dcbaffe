package artifact

import (
	"net/netip"
	"slices"
)

// reserved is what net/netip calls global, though it is not on the internet.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),      // this network
	netip.MustParsePrefix("100.64.0.0/10"),  // carrier-grade NAT
	netip.MustParsePrefix("192.0.0.0/24"),   // protocol assignments
	netip.MustParsePrefix("198.18.0.0/15"),  // benchmarks, and some clusters' pods
	netip.MustParsePrefix("240.0.0.0/4"),    // unassigned, and likewise
	netip.MustParsePrefix("::/64"),          // obsolete ways to write an IPv4 address
	netip.MustParsePrefix("64:ff9b:1::/48"), // a site's own NAT64
	netip.MustParsePrefix("2001::/32"),      // Teredo
	netip.MustParsePrefix("fec0::/10"),      // site-local
}

var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

// isPrivate reports whether an address leads anywhere but to one public host.
func isPrivate(address netip.Addr) bool {
	address = destination(address)
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(address) })
}

// destination returns the IPv4 address that an IPv6 one stands for, if any.
func destination(address netip.Addr) netip.Addr {
	address = address.WithZone("").Unmap() // no Prefix contains an address with a zone
	switch octets := address.As16(); {
	case nat64.Contains(address):
		return netip.AddrFrom4([4]byte(octets[12:]))
	case sixToFour.Contains(address):
		return netip.AddrFrom4([4]byte(octets[2:6]))
	default:
		return address
	}
}
