package wire

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Secret is a stored value with the places that it may go. The guest has it only for the action that types it.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Sites []Site `json:"sites,omitempty"`
	// Apps are classes of windows, in any letter case.
	Apps []string `json:"apps,omitempty"`
}

// Site is a set of origins.
type Site struct {
	// Scheme is https for that alone, http for both, or empty for https and, on a loopback host, http.
	Scheme string `json:"scheme,omitempty"`
	Host   string `json:"host"`
	// Port is empty for any.
	Port string `json:"port,omitempty"`
	// Wildcard means the names below Host, and not Host itself.
	Wildcard bool `json:"wildcard,omitempty"`
}

// String spells the site as the owner may give it.
func (s Site) String() string {
	text := strings.TrimSuffix(net.JoinHostPort(s.Host, s.Port), ":")
	if s.Wildcard {
		text = "*." + text
	}
	if s.Scheme != "" {
		text = s.Scheme + "://" + text
	}
	return text
}

// Admits reports whether an origin, as a browser spells it, is of the site.
func (s Site) Admits(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	host := u.Hostname()
	address, _ := netip.ParseAddr(host)
	loopback := address.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
	port := cmp.Or(u.Port(), "443")
	switch {
	case u.Scheme == "http" && (s.Scheme == "http" || s.Scheme == "" && loopback):
		port = cmp.Or(u.Port(), "80")
	case u.Scheme != "https":
		return false
	}
	if s.Port != "" && s.Port != port {
		return false
	}
	if s.Wildcard {
		return strings.HasSuffix(host, "."+s.Host)
	}
	return host == s.Host
}

// ForOrigin refuses an origin that is of none of the secret's sites.
func (s *Secret) ForOrigin(origin string) error {
	if slices.ContainsFunc(s.Sites, func(site Site) bool { return site.Admits(origin) }) {
		return nil
	}
	return s.Refuse("the field is in a page or frame of the origin " + origin)
}

// ForApp refuses an application that is not one of the secret's.
func (s *Secret) ForApp(class string) error {
	if slices.ContainsFunc(s.Apps, func(app string) bool { return strings.EqualFold(app, class) }) {
		return nil
	}
	return s.Refuse("the keyboard is in the application " + cmp.Or(class, "of no name"))
}

// Refuse is the error for a place that the secret may not go. It says what was seen there.
func (s *Secret) Refuse(seen string) error {
	var places []string
	for _, site := range s.Sites {
		places = append(places, site.String())
	}
	for _, app := range s.Apps {
		places = append(places, "the application "+app)
	}
	return fault.New(fault.Forbidden, "the secret %s was not typed: it goes only into a field of %s, and %.300s", s.Name, strings.Join(places, " or "), seen).
		Try("Go to its own site or application and choose the field. Only the owner can give it another, with `computer-mcp secret set`.")
}
