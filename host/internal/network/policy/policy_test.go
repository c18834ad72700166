package policy

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

var own = []netip.Prefix{netip.MustParsePrefix("11.0.1.1/24"), netip.MustParsePrefix("2a00:11:1::5/64"), netip.MustParsePrefix("192.168.1.5/24")}

func TestPublicAddresses(t *testing.T) {
	for want, list := range map[bool][]string{
		true: {"8.8.8.8", "11.0.2.1", "172.32.0.1", "100.128.0.1", "::ffff:8.8.8.8", "2606:4700::1111", "2a00:11:2::5", "64:ff9b::8.8.8.8", "2002:808:808::1"},
		false: {
			"127.0.0.1", "127.9.9.9", "0.0.0.0", "0.1.2.3", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.169.254", "100.100.100.200", "168.63.129.16", "192.0.0.192",
			"198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fe80::1%eth0", "fd00:ec2::254", "fec0::1", "ff02::1", "2001::1", "64:ff9b:1::1",
			"11.0.1.1", "11.0.1.2", "::ffff:11.0.1.1", "2a00:11:1::5", "2a00:11:1::99",
		},
	} {
		for _, text := range list {
			if IsPublic(netip.MustParseAddr(text), own) != want {
				t.Errorf("%s: want public to be %v", text, want)
			}
		}
	}
}

func TestAPrivateAddressStaysPrivateInsideIPv6(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v4 := rapid.SampledFrom([][4]byte{{10}, {127}, {169, 254}, {192, 168}, {172, 20}, {100, 64}, {11, 0, 1}}).Draw(t, "network")
		v4[3] = rapid.Byte().Draw(t, "host")
		tail := netip.AddrFrom4(v4).String()
		forms := []netip.Addr{netip.AddrFrom16([16]byte{0x20, 0x02, v4[0], v4[1], v4[2], v4[3], 15: 1})}
		for _, prefix := range []string{"", "::", "::ffff:", "::ffff:0:", "64:ff9b::", "64:ff9b:1::", "2600::5efe:", "2600::200:5efe:"} {
			forms = append(forms, netip.MustParseAddr(prefix+tail))
		}
		for _, addr := range forms {
			if IsPublic(addr, own) {
				t.Fatalf("%s is public", addr)
			}
		}
	})
}

func TestJudge(t *testing.T) {
	var (
		empty    = allowing(apitype.Offline)
		listed   = allowing(apitype.Offline, "example.com:443", "*.cdn.example", "wiki.corp", "public:shop.example", "10.0.0.5:5432", "localhost:3000")
		internet = allowing(apitype.Internet, "10.0.0.5:5432", "11.0.1.1", "host.docker.internal")
		lan      = allowing(apitype.LAN)
	)
	for _, c := range []struct {
		policy   Policy
		host, to string
		want     Verdict
	}{
		{Policy{}, "example.com", "8.8.8.8:443", NotAllowed},
		{empty, "example.com", "8.8.8.8:443", NotAllowed},
		{listed, "example.com", "8.8.8.8:443", Admitted},
		{listed, "example.com", "8.8.8.8:80", NotAllowed},
		{listed, "www.example.com", "8.8.8.8:443", NotAllowed},
		{listed, "8.8.8.8", "8.8.8.8:443", NotAllowed},
		{listed, "a.cdn.example", "8.8.8.8:22", Admitted},
		{listed, "a.cdn.example", "10.0.0.1:22", NotPublic},
		{listed, "wiki.corp", "10.0.0.1:80", Admitted},
		{listed, "wiki.corp", "0.0.0.0:80", Invalid},
		{listed, "shop.example", "8.8.8.8:80", Admitted},
		{listed, "shop.example", "127.0.0.1:80", NotPublic},
		{listed, "10.0.0.5", "10.0.0.5:5432", Admitted},
		{listed, "other.example", "10.0.0.5:5432", NotPublic},
		{listed, "localhost", "[::1]:3000", Admitted},
		{listed, "localhost", "127.0.0.1:3001", NotPublic},
		{listed, "127.0.0.53", "127.0.0.53:3000", NotPublic},
		{listed.ForUDP(), "localhost", "127.0.0.1:3000", NotPublic},
		{internet, "example.com", "8.8.8.8:17670", Admitted},
		{internet, "example.com", "[::ffff:127.0.0.1]:80", NotPublic},
		{internet, "db.corp", "10.0.0.5:5432", Admitted},
		{internet, "db.corp", "10.0.0.5:22", NotPublic},
		{internet, "11.0.1.1", "11.0.1.1:80", Admitted},
		{internet, "11.0.1.1", "11.0.1.1:17670", Console},
		{internet, "host.docker.internal", "127.0.0.1:80", Admitted},
		{internet, "host.docker.internal", "127.0.0.1:17671", Console},
		{lan, "router", "192.168.1.1:17670", Admitted},
		{lan, "me", "127.0.0.1:8080", Admitted},
		{lan, "me", "[::ffff:127.0.0.1]:17670", Console},
		{lan, "me", "0.0.0.0:17670", Invalid},
	} {
		if got := c.policy.Judge(c.host, netip.MustParseAddrPort(c.to), own); got != c.want {
			t.Errorf("%+v: %s at %s is %q, want %q", c.policy, c.host, c.to, got, c.want)
		}
	}
	if empty.Routed() || allowing(apitype.Offline, "localhost:3000").Routed() || !listed.Routed() || !lan.Routed() {
		t.Error("only a computer that may reach another machine is routed")
	}
}
