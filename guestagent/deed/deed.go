// Package deed notes the submits, deletions and secrets of one action, for the host's audit log.
// What happens between actions, as when the owner has control, is not noted.
package deed

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Journal holds the deeds of the latest action. The host sends one action at a time. A nil Journal notes nothing.
type Journal struct {
	mu       sync.Mutex
	watching bool
	// action numbers the actions, so that one which is slow to stop does not end the watch of the next.
	action int
	deeds  []wire.Deed
}

// Serve makes mux answer for the deeds of a failed action.
func (j *Journal) Serve(mux *link.Mux) {
	wire.LastDeeds.Handle(mux, func(context.Context, link.None) (deeds []wire.Deed, _ error) {
		j.mu.Lock()
		defer j.mu.Unlock()
		deeds, j.deeds = j.deeds, nil
		return deeds, nil
	})
}

// Watch runs an action, and puts its deeds into its reply. One that only looks may overlap another, and is not watched.
func Watch[Reply any, P wire.Witnessing[Reply]](j *Journal, looks bool, act func() (Reply, error)) (Reply, error) {
	if looks {
		return act()
	}
	j.mu.Lock()
	j.action++
	j.watching, j.deeds = true, nil
	mine := j.action
	j.mu.Unlock()
	reply, err := act()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.action == mine {
		if j.watching = false; err == nil {
			P(&reply).Witness().Deeds, j.deeds = j.deeds, nil
		}
	}
	return reply, err
}

// Note adds a deed, if an action is being watched.
func (j *Journal) Note(d wire.Deed) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.watching && len(j.deeds) < limits.ActionEffects && !slices.Contains(j.deeds, d) {
		j.deeds = append(j.deeds, d)
	}
}

// AtAddress is a deed on the host of a URL or an origin.
func AtAddress(kind, address, how string) wire.Deed {
	d := wire.Deed{Kind: kind, How: how}
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		d.Subject, d.Of = u.Host, wire.OfHost
	}
	return d
}

// InApplication is a deed in a native application.
func InApplication(kind, class, how string) wire.Deed {
	return wire.Deed{Kind: kind, Subject: class, Of: wire.OfApplication, How: how}
}

// DeletingClick says in fixed words that a click on something of this name deletes, if its name says so.
func DeletingClick(name string) (how string, deletes bool) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if word == "delete" || word == "remove" || word == "trash" {
			return "a click on something named " + word, true
		}
	}
	return "", false
}
