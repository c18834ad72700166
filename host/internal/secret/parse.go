package secret

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const longestName = 64

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgument, format, args...)
}

// Parse checks what the owner gave. No error quotes the value, or a name, which may be one given in the wrong place.
func Parse(name string, given apitype.NewSecret) (s wire.Secret, err error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	s = wire.Secret{Name: name, Value: strings.ReplaceAll(given.Value, "\r\n", "\n")}
	switch places := len(given.Sites) + len(given.Apps); {
	case name == "" || name[0] == '.' || len(name) > longestName || strings.Trim(name, letters) != "":
		return s, invalid("a secret's name has 1 to %d letters, digits, dots, dashes and underscores, and no dot first", longestName).Try("Give one such as github-password.")
	case places == 0:
		return s, invalid("a secret needs a site or an application to be typed into").Try("Give a site such as example.com, or an application.")
	case places > limits.SecretPlaces:
		return s, invalid("a secret is for at most %d sites and applications", limits.SecretPlaces).Try("Use a wildcard, such as *.example.com.")
	case len(s.Value) > limits.SecretBytes:
		return s, fault.New(fault.TooLarge, "the value is over the limit of %d bytes", limits.SecretBytes).Try("Copy a larger one in as a file.")
	case utf8.RuneCountInString(strings.TrimSpace(s.Value)) < limits.ShortestSecret:
		return s, invalid("the value has fewer than %d characters, too few to mask", limits.ShortestSecret).Try("Give a longer one, or take control and type it yourself.")
	case strings.ContainsFunc(s.Value, func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return s, invalid("the value is not text that can be typed").Try("Give it as UTF-8, without control characters.")
	}
	for _, text := range given.Sites {
		site, err := parseSite(text)
		if err != nil {
			return s, err
		}
		if !slices.Contains(s.Sites, site) {
			s.Sites = append(s.Sites, site)
		}
	}
	for _, app := range given.Apps {
		switch app = strings.TrimSpace(app); {
		case app == "" || len(app) > longestName || strings.ContainsFunc(app, unicode.IsControl):
			return s, invalid("%.80q is not an application's name", app).Try("Give the app of its window in computer_info, such as Mousepad.")
		case strings.Contains(strings.ToLower(app), "chromium"):
			return s, invalid("a secret for the whole browser could go to any page").Try("Give its site instead.")
		}
		s.Apps = append(s.Apps, app)
	}
	return s, nil
}

// parseSite reads a host or a URL as people type or paste it.
func parseSite(text string) (site wire.Site, _ error) {
	authority := policy.Authority(strings.TrimSpace(text))
	refusal := invalid("%.200q is not a site", authority).Try("Give one such as example.com, *.example.com, localhost:3000 or http://router.lan.")
	if scheme, _, given := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "://"); given && !strings.ContainsAny(scheme, "/?#") {
		if site.Scheme = scheme; scheme != "http" && scheme != "https" {
			return site, invalid("a site's address begins with https or http").Try("%s", refusal.Hint)
		}
	}
	authority, site.Wildcard = strings.CutPrefix(authority, "*.")
	if address, err := netip.ParseAddr(authority); err == nil && address.Is6() {
		authority = "[" + authority + "]"
	}
	u := url.URL{Host: authority}
	host := u.Hostname()
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return site, refusal
		}
		site.Port = strconv.FormatUint(port, 10)
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	var ok bool
	if site.Host, ok = policy.Normalize(host); !ok {
		return site, refusal
	}
	if !site.Wildcard {
		return site, nil
	}
	if _, err := netip.ParseAddr(site.Host); err == nil {
		return site, refusal
	}
	if suffix, official := publicsuffix.PublicSuffix(site.Host); suffix == site.Host && (official || strings.Contains(suffix, ".")) {
		return site, invalid("anybody can have a name below %s", site.Host).Try("Give your own name there, such as example.%s.", site.Host)
	}
	return site, nil
}
