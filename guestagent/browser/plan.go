package browser

import (
	"context"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type performer func(*action, context.Context) error

// verb is an action's code, with the arguments that it needs and the further ones that it may have.
type verb struct {
	perform    performer
	needs, may string
}

// target stands for ref or selector in a verb's arguments.
const target = "target"

func verbOf(name string) verb {
	switch name {
	case "navigate":
		return verb{(*action).navigate, "url", ""}
	case "back", "forward":
		return verb{(*action).traverse, "", ""}
	case "reload":
		return verb{(*action).reload, "", ""}
	case "click":
		return verb{(*action).click, target, ""}
	case "hover":
		return verb{(*action).hover, target, ""}
	case "fill":
		return verb{(*action).fill, target, "text secret"}
	case "select":
		return verb{(*action).choose, target, "text"}
	case "press":
		return verb{(*action).press, "key", target}
	case "upload":
		return verb{(*action).upload, target + " text", ""}
	case "dialog":
		return verb{(*action).answerDialog, "", "accept text"}
	case "new_tab":
		return verb{(*action).newTab, "", "url"}
	case "switch_tab":
		return verb{(*action).switchTab, "tab", ""}
	case "close_tab":
		return verb{(*action).closeTab, "", ""}
	case "wait":
		return verb{(*action).wait, "", target + " text ms"}
	case "evaluate":
		return verb{(*action).evaluate, "script", target}
	}
	return verb{}
}

// plan checks a request before anything is started or sent. An argument that would be ignored is refused,
// since its sender expects it to do something.
func plan(r wire.BrowserAction) (performer, error) {
	v := verbOf(r.Action)
	switch {
	case v.perform == nil:
		return nil, fault.New(fault.InvalidArgument, "%.40q is not a browser action", r.Action).Try("Use one that the tool's schema lists.")
	case r.Ref != "" && r.Selector != "":
		return nil, fault.New(fault.InvalidArgument, "both ref and selector were given").Try("Give one of them.")
	case r.Text != "" && r.Secret != "":
		return nil, fault.New(fault.InvalidArgument, "both text and secret were given").Try("Give one of them.")
	case max(len(r.Text), len(r.Script), len(r.URL), len(r.Selector)) > limits.BrowserTextBytes:
		return nil, fault.New(fault.TooLarge, "an argument is longer than %d bytes", limits.BrowserTextBytes).Try("Write it to a file and upload that.")
	}
	needs, takes := strings.Fields(v.needs), strings.Fields(v.needs+" "+v.may+" tab")
	spell := func(names string) string { return strings.ReplaceAll(names, target, "ref or selector") }
	for _, argument := range []struct {
		name  string
		given bool
	}{
		{"url", r.URL != ""}, {target, r.Ref+r.Selector != ""}, {"text", r.Text != ""}, {"key", r.Key != ""},
		{"script", r.Script != ""}, {"tab", r.Tab != 0}, {"accept", r.Accept != nil}, {"ms", r.Ms != 0}, {"secret", r.Secret != ""},
	} {
		switch {
		case !argument.given && slices.Contains(needs, argument.name):
			return nil, fault.New(fault.InvalidArgument, "%s needs %s", r.Action, spell(argument.name)).Try("Add it and call again.")
		case argument.given && !slices.Contains(takes, argument.name):
			return nil, fault.New(fault.InvalidArgument, "%s takes no %s", r.Action, spell(argument.name)).
				Try("It takes: %s.", spell(strings.Join(slices.Compact(takes), ", ")))
		}
	}
	if r.URL != "" {
		if _, err := Address(r.URL); err != nil {
			return nil, err
		}
	}
	if r.Key != "" {
		if _, err := keyEvents(r.Key); err != nil {
			return nil, err
		}
	}
	return v.perform, nil
}
