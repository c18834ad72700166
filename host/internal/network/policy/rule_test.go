package policy

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func allowing(network string, hosts ...string) Policy {
	return New(apitype.Config{Network: network, AllowHosts: hosts})
}

func TestHostsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"example.com": "example.com", " EXAMPLE.Com. ": "example.com", "example.com:08443": "example.com:8443",
		"https://example.com": "example.com", "https://ann:pw@example.com:8443/a?b#c": "example.com:8443", "example.com/path": "example.com",
		`https://example.com\@evil.test`: "example.com", "example.com/?next=https://evil.test": "example.com", "git@github.com": "github.com",
		"*.Example.com": "*.example.com", ".example.com": "*.example.com", "https://*.example.com:443/*": "*.example.com:443",
		"Bücher.example": "xn--bcher-kva.example", "例え。テスト": "xn--r8jz45g.xn--zckzah", "straße.de": "xn--strae-oqa.de",
		"my_host.example": "my_host.example", "r3---sn.example": "r3---sn.example", "nas": "nas", "0xide.example": "0xide.example",
		"192.168.1.20:5432": "192.168.1.20:5432", "2001:DB8:0::1": "2001:db8::1", "[2001:db8::1]": "2001:db8::1",
		"http://[2001:db8::1]:80/": "[2001:db8::1]:80", "::ffff:10.0.0.1": "10.0.0.1", "localhost:3000": "localhost:3000",
		"public:example.com": "public:example.com", "public:443": "public:443",
	} {
		if rule, err := ParseRule(typed); err != nil || rule.String() != want {
			t.Errorf("%q is read as %q (%v), want %q", typed, rule, err, want)
		}
	}
}

func TestUnclearHostsAreRefused(t *testing.T) {
	for _, typed := range []string{
		"", ".", "*", "*.", "*:443", "**.example.com", "*example.com", "a.*.com", "*.*.com", "a..b", "-a.example", "example.com\x00.evil.test", "a b",
		"example.com:", "example.com:0", "example.com:65536", "example.com:https", "example.com:80-90", strings.Repeat("a", 64) + ".com",
		"127.1", "2130706433", "0x7f000001", "0177.0.0.1", "1.2.3.4.5", "10.0.0.*", "*.10.0.0.1", "10.0.0.0/8", "10.0.0.0/255.0.0.0", "fd00::/8", "fe80::1%eth0",
		"0.0.0.0", "::", "224.0.0.1", "255.255.255.255", "localhost", "127.0.0.1", "*.localhost:80", "localhost:17670", "public:10.0.0.1",
	} {
		if rule, err := ParseRule(typed); err == nil || fault.From(err).Code == fault.Internal {
			t.Errorf("%q is read as %q (%v)", typed, rule, err)
		}
	}
}

func TestHostPorts(t *testing.T) {
	for typed, want := range map[string]uint16{
		"3000": 3000, ":3000": 3000, "localhost:3000": 3000, "http://127.0.0.1:5173/": 5173, "[::1]:80": 80, "3000:3000": 3000, "0.0.0.0:8000": 8000, "18080": 18080,
		"0": 0, "65536": 0, "-1": 0, "http": 0, "8080:3000": 0, "example.com:80": 0, "3000-3005": 0, "17670": 0, "17769": 0,
	} {
		if port, err := ParseHostPort(typed); port != want || (err == nil) != (want != 0) {
			t.Errorf("%q is read as %d (%v), want %d", typed, port, err, want)
		}
	}
}

func label() *rapid.Generator[string] { return rapid.StringMatching(`[g-k][a-c0-9-]{0,3}[a-c]`) }

func TestAWildcardStopsAtLabels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		domain := strings.Join(rapid.SliceOfN(label(), 1, 3).Draw(t, "domain"), ".")
		more, port := label().Draw(t, "more"), rapid.Uint16Range(1, 65534).Draw(t, "port")
		p := allowing(apitype.Offline, Rule{Host: domain, Port: port, Wildcard: true}.String())
		for host, want := range map[string]bool{
			more + "." + domain: true, more + "." + more + "." + domain: true, domain: false, more + domain: false, more + "." + domain + ".zz": false,
		} {
			if p.Resolves(host) != want || (p.Reach(host, port) == PublicOnly) != want || p.Reach(host, port+1) != Nowhere {
				t.Fatalf("%s: want %v on port %d alone", host, want, port)
			}
		}
	})
}

func TestSpellingDoesNotChangeAName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(label(), 1, 4).Draw(t, "name"), ".")
		cut := rapid.IntRange(0, len(name)).Draw(t, "cut")
		spelled := strings.ToUpper(name[:cut]) + name[cut:] + rapid.SampledFrom([]string{"", "."}).Draw(t, "dot")
		if got, ok := Normalize(spelled); !ok || got != name {
			t.Fatalf("%q becomes %q", spelled, got)
		}
		odd := rapid.SampledFrom([]string{"\x00", " ", "/", "@", "%", "\n", "\u212a", "..", "`"}).Draw(t, "odd")
		if got, ok := Normalize(name[:cut] + odd + name[cut:]); ok {
			t.Fatalf("with %q it becomes %q", odd, got)
		}
	})
}

// FuzzRules checks that a rule survives being stored, and admits no host but the one that it names.
func FuzzRules(f *testing.F) {
	for _, rule := range []string{"example.com", "*.example.com:443", "http://[::ffff:8.8.8.8]/", "public:Bücher.example.", "public:80"} {
		for _, host := range []string{"example.com", "A.Example.com.", "evil.test\x00.example.com", "8.8.8.8", "0x8.8.8.8"} {
			f.Add(rule, host)
		}
	}
	f.Fuzz(func(t *testing.T, typed, asked string) {
		rule, err := ParseRule(typed)
		if err != nil {
			return
		}
		if again, err := ParseRule(rule.String()); err != nil || again != rule {
			t.Fatalf("%q is stored as %q, and read back as %+v (%v)", typed, rule, again, err)
		}
		host, ok := Normalize(asked)
		if !ok {
			return
		}
		if again, _ := Normalize(host); again != host || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:") != "" {
			t.Fatalf("%q becomes %q", asked, host)
		}
		labels, own := strings.Split(host, "."), strings.Count(rule.Host, ".")+1
		below := len(labels) > own && strings.Join(labels[len(labels)-own:], ".") == rule.Host
		if _, err := netip.ParseAddr(host); err == nil && rule.Wildcard && below {
			t.Fatalf("%q matches the address %s", rule, host)
		}
		want := !IsLocalhost(rule.Host) && (rule.Wildcard && below || !rule.Wildcard && host == rule.Host)
		if allowing(apitype.Offline, typed).Resolves(host) != want {
			t.Fatalf("%q and %q: want %v", rule, host, want)
		}
	})
}
