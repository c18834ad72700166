package policy

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const (
	wildcardMark = "*."
	publicMark   = "public:"
)

// Rule is one allowed host.
type Rule struct {
	// Host is in the form that Normalize gives.
	Host string
	// Port is zero for any port.
	Port uint16
	// Wildcard matches the names below Host, and not Host itself.
	Wildcard bool
	// Public keeps an exact name from leading to the host or its LAN.
	Public bool
}

// String is the one spelling of the rule, which ParseRule reads back.
func (r Rule) String() string {
	text := r.Host
	if r.Port != 0 {
		text = net.JoinHostPort(text, strconv.Itoa(int(r.Port)))
	}
	switch {
	case r.Wildcard:
		return wildcardMark + text
	case r.Public:
		return publicMark + text
	}
	return text
}

func (r Rule) names(host string) bool {
	if r.Wildcard {
		return strings.HasSuffix(host, "."+r.Host)
	}
	return host == r.Host
}

// ParseRule reads a host as people type it: a name, an address or a URL, with or without a port.
func ParseRule(text string) (Rule, error) {
	refuse := func(cause, hint string) (Rule, error) {
		return Rule{}, fault.New(fault.InvalidArgument, "%.300q %s", text, cause).Try("%s", hint)
	}
	if before, mask, _ := strings.Cut(text, "/"); isAddress(before) && mask != "" && strings.Trim(mask, "0123456789.") == "" {
		return refuse("is a range of addresses, and a host is allowed only by its own name or address", "Name each host, or open the whole LAN with --network lan.")
	}
	var r Rule
	rest := strings.TrimSpace(text)
	if after, ok := strings.CutPrefix(rest, publicMark); ok && strings.Trim(after, "0123456789") != "" {
		r.Public, rest = true, after
	}
	host, port, hasPort := splitAuthority(rest)
	if hasPort {
		var err error
		if r.Port, err = parsePort(port); err != nil {
			return refuse("has no valid port", "Give a port from 1 to 65535, as in example.com:8443, or none for every port.")
		}
	}
	if host == "*" {
		return refuse("would allow every host", "Use --network internet for that.")
	}
	// A leading dot is how no_proxy and cookies spell a wildcard.
	for _, mark := range []string{wildcardMark, "."} {
		if after, ok := strings.CutPrefix(host, mark); ok && !r.Wildcard {
			r.Wildcard, r.Public, host = true, false, after
		}
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	var ok bool
	if r.Host, ok = Normalize(host); !ok {
		return refuse("is not a host's name or address", "Give one such as example.com, *.example.com, example.com:8443, 192.168.1.20 or [2001:db8::1]:443.")
	}
	addr, err := netip.ParseAddr(r.Host)
	switch {
	case err == nil && (r.Wildcard || r.Public):
		return refuse("is an address, which can only be named exactly", "Give the address alone.")
	case IsLocalhost(r.Host) && (r.Port == 0 || r.Wildcard || r.Public):
		return refuse("is the computer's own name for itself", "Give it one port of the host's localhost, as in --host-port 3000.")
	case IsLocalhost(r.Host) && IsConsolePort(r.Port):
		return Rule{}, consoleRefusal(r.Port)
	case err == nil && !reachable(addr):
		return refuse("is not the address of one machine", "Give a machine's own address. For a server on this host, use --host-port PORT.")
	}
	return r, nil
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// Authority drops a URL's scheme, user and path.
func Authority(text string) string {
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		text = rest
	}
	if end := strings.IndexAny(text, `/\?#`); end >= 0 {
		text = text[:end]
	}
	return text[strings.LastIndexByte(text, '@')+1:]
}

func splitAuthority(text string) (host, port string, hasPort bool) {
	text = Authority(text)
	if host, port, err := net.SplitHostPort(text); err == nil {
		return host, port, true
	}
	if len(text) > 1 && text[0] == '[' && text[len(text)-1] == ']' {
		text = text[1 : len(text)-1]
	}
	return text, "", false
}

// Normalize gives the one spelling of a name or address, or false for anything that a resolver might read otherwise than a rule does.
func Normalize(host string) (string, bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap().String(), addr.Zone() == ""
	}
	host = strings.TrimSuffix(host, ".")
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	var last string
	for last = range strings.SplitSeq(host, ".") {
		if last == "" || len(last) > 63 || last[0] == '-' || strings.Trim(last, letters) != "" {
			return "", false
		}
	}
	// C libraries read 127.1, 2130706433 and 0x7f000001 as addresses.
	hex, isHex := strings.CutPrefix(strings.ToLower(last), "0x")
	if len(host) > 253 || strings.Trim(last, "0123456789") == "" || isHex && strings.Trim(hex, "0123456789abcdef") == "" {
		return "", false
	}
	return strings.ToLower(host), true
}

// IsLocalhost reports whether a normalized host means the machine that it is used on.
func IsLocalhost(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// LooksPrivate reports whether a normalized name is of a kind that the internet does not have.
func LooksPrivate(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot < 0 || slices.Contains([]string{"localhost", "local", "localdomain", "internal", "lan", "home", "corp", "arpa"}, name[dot+1:])
}

// ParseHostPort reads a port of the host's localhost: 3000, or an address that a development server printed.
func ParseHostPort(text string) (uint16, error) {
	number := text
	if host, port, ok := splitAuthority(text); ok && (host == "" || host == "0.0.0.0" || host == port || IsLocalhost(strings.ToLower(host))) {
		number = port
	}
	port, err := parsePort(number)
	if err != nil {
		return 0, fault.New(fault.InvalidArgument, "%.300q is not a port of the host's localhost", text).
			Try("Give one number from 1 to 65535, such as 3000; the computer sees it under the same number. For another machine, use --allow-host.")
	}
	if IsConsolePort(port) {
		return 0, consoleRefusal(port)
	}
	return port, nil
}

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err == nil && port == 0 {
		err = strconv.ErrRange
	}
	return uint16(port), err
}

// IsConsolePort reports whether a console, of this catalog or another, may listen on that port of the host.
func IsConsolePort(port uint16) bool {
	return port >= limits.FirstConsolePort && port <= limits.LastConsolePort
}

func consoleRefusal(port uint16) error {
	return fault.New(fault.Forbidden, "the host's port %d is kept for consoles, which no computer may reach", port).
		Try("Serve on a port outside %d to %d.", limits.FirstConsolePort, limits.LastConsolePort)
}
