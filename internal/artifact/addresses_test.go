package artifact

import (
	"net/netip"
	"strings"
	"testing"
)

func TestIsPrivate(t *testing.T) {
	for _, c := range []struct {
		name, addresses string
		want            bool
	}{
		{"loopback", "127.0.0.1 127.255.255.254 ::1", true},
		{"link-local", "169.254.0.1 169.254.255.255 fe80::1 fe80::1%eth0", true},
		{"private", "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1", true},
		{"carrier-grade NAT", "100.64.0.0 100.127.255.255", true},
		{"unique-local and site-local", "fc00::1 fdff::1 fec0::1 fec0::1%eth0", true},
		{"unspecified", "0.0.0.0 0.1.2.3 ::", true},
		{"multicast and broadcast", "224.0.0.1 239.1.1.1 255.255.255.255 ff02::1 ff0e::1", true},
		{"reserved", "192.0.0.1 198.19.0.1 240.0.0.1", true},
		{"other ways to IPv4", "::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b:1::1 2001::1 2002:a00:1:: 64:ff9b::a00:1%eth0", true},
		{"just outside", "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255", false},
		{"public", "203.0.113.7 2001:db8::1 2002:cb00:7107::", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			for text := range strings.FieldsSeq(c.addresses) {
				forms := []string{text}
				if netip.MustParseAddr(text).Is4() {
					forms = append(forms, "::ffff:"+text, "64:ff9b::"+text)
				}
				for _, form := range forms {
					if isPrivate(netip.MustParseAddr(form)) != c.want {
						t.Errorf("isPrivate(%s) is not %v", form, c.want)
					}
				}
			}
		})
	}
}
