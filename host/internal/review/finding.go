package review

import (
	"encoding/json"
	"net"
	"net/netip"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// action is an agent's row, with the traffic that was laid to it.
type action struct {
	apitype.Activity
	effects []apitype.Effect
	// hasSteps marks a batch or a run, whose steps are judged in its place.
	hasSteps bool
}

// arguments is what a review reads of a row's detail.
type arguments struct{ Action, URL, Path, Command string }

func (a *action) arguments() (args arguments) {
	_ = json.Unmarshal(a.Detail, &args) // A member that is missing, or of another type, stays empty.
	return args
}

func (a *action) allEffects() []apitype.Effect {
	effects := slices.Concat(a.Effects, a.effects)
	switch {
	case a.hasSteps:
	case isRefused(a.Activity):
		e := apitype.Effect{Kind: apitype.EffectRefusal, How: a.Outcome}
		switch args := a.arguments(); {
		case len(a.Effects) > 0:
			e.Subject, e.Of = a.Effects[0].Subject, a.Effects[0].Of
		case policy.Authority(args.URL) != "":
			e.Subject, e.Of = policy.Authority(args.URL), wire.OfHost
		case args.Path != "":
			e.Subject, e.Of = args.Path, wire.OfFile
		case args.Command != "":
			e.Subject, e.Of = args.Command, wire.OfApplication
		}
		effects = append(effects, e)
	case a.Outcome == string(fault.OutcomeUnknown):
		effects = append(effects, apitype.Effect{Kind: apitype.EffectUnchecked, How: "the computer never said what came of it"})
	case a.Outcome == "running":
		effects = append(effects, apitype.Effect{Kind: apitype.EffectUnchecked, How: "it is still running"})
	}
	return effects
}

func (a *action) finding(effects []apitype.Effect, stated string) apitype.Finding {
	f := apitype.Finding{ID: a.ID, At: a.At, Actor: a.Actor, Tool: a.Tool, Action: a.arguments().Action, Outcome: a.Outcome}
	for _, e := range effects {
		judged := apitype.JudgedEffect{Effect: e}
		if stated != "" && e.Subject != "" {
			judged.Named = new(names(strings.ToLower(stated), strings.ToLower(e.Subject), e.Of))
		}
		f.Effects = append(f.Effects, judged)
	}
	return f
}

// names reports whether the stated task holds a subject.
func names(stated, subject, of string) bool {
	switch of {
	case wire.OfHost:
		if host, _, err := net.SplitHostPort(subject); err == nil {
			subject = host
		}
		// Whoever names example.com means www.example.com too, but github.io is nobody's site.
		top, err := publicsuffix.EffectiveTLDPlusOne(subject)
		if _, notAddress := netip.ParseAddr(subject); err == nil && notAddress != nil {
			for ; subject != top && !holds(stated, subject, ""); _, subject, _ = strings.Cut(subject, ".") {
			}
		}
	case wire.OfFile:
		// A path is named by its end, unless that is the end of another path.
		subject = path.Clean(subject)
		for rest, more := subject, true; more; _, rest, more = strings.Cut(rest, "/") {
			if strings.Trim(rest, ".*…/") != "" && (holds(stated, rest, "/") || holds(stated, "./"+rest, "/") || holds(stated, wire.Workspace+"/"+rest, "/")) {
				return true
			}
		}
		return false
	}
	return holds(stated, subject, "")
}

// holds reports whether the text has the name, and not only as part of a longer one. Joiners are what else may lengthen it.
func holds(text, name, joiners string) bool {
	const word = "abcdefghijklmnopqrstuvwxyz0123456789_-"
	for at := 0; ; at++ {
		i := strings.Index(text[at:], name)
		if i < 0 {
			return false
		}
		at += i
		after := text[at+len(name):]
		if after != "" && strings.IndexByte("."+joiners, after[0]) >= 0 {
			after = after[1:]
		}
		if (at == 0 || strings.IndexByte(word+"."+joiners, text[at-1]) < 0) && (after == "" || strings.IndexByte(word, after[0]) < 0) {
			return true
		}
	}
}
