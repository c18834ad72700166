package replay

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
)

// verify waits for the step to cause what it caused when it was taught.
func (f *performance) verify(ctx context.Context) error {
	if f.answer.Status >= 400 {
		return unverified("the site answered with status %d: %.100q", f.answer.Status, f.answer.Title)
	}
	if f.before == nil || f.Expect == "" {
		return nil
	}
	look := func() *scene.Scene {
		if f.before.Page != nil {
			return f.CurrentTab(ctx)
		}
		return f.Active(ctx)
	}
	if f.Action == "type" { // Another input may rightly leave the list as it is.
		_ = until(ctx, min(listTime, f.patience), func() error {
			if scene.Narrowed(f.before, look()) {
				return nil
			}
			return errors.New("the list has not changed")
		})
		return nil
	}
	// What is selected or open already has nothing left to change.
	if f.Expect == scene.Change && f.index >= 0 && f.before.Elements[f.index].States&(element.Selected|element.Checked) != 0 {
		return nil
	}
	return until(ctx, f.patience, func() error {
		after := look()
		switch {
		case scene.AskedToSignIn(f.before, after) && (f.Expect == scene.NewPage || f.Expect == scene.Change):
			return unverified("the %s was sent, but it led to %.100q, which asks for a password", f.Action, after.Title)
		case after.Dialog() != nil && f.Expect != scene.Dialog:
			return final{unverified("the %s was sent, but the page answered with a dialog: %q", f.Action, after.Dialog().Text)}
		case strings.HasPrefix(pageURL(after), "chrome-error:"):
			return final{unverified("the %s was sent, but the next page did not load", f.Action)}
		case scene.Caused(f.Expect, f.before, after), f.Expect == scene.Change && len(f.answer.Downloads) > 0:
			return nil
		}
		missing := map[string]string{
			scene.Dialog: "no dialog opened", scene.Opened: "no window opened", scene.Closed: "the window did not close", scene.Change: "nothing changed",
		}[f.Expect]
		return unverified("the %s was sent, but %s in %.100q%s", f.Action, cmp.Or(missing, "no other page came"), after.Title, complaints(after))
	})
}

func pageURL(s *scene.Scene) string {
	if s.Page == nil {
		return ""
	}
	return s.Page.URL
}

// complaints quotes what a form says is wrong.
func complaints(s *scene.Scene) (said string) {
	for _, e := range s.Elements {
		if len(said) > 400 {
			break
		}
		if e.Role == "alert" && e.Name != "" {
			said += "; it says " + element.Quote(e.Name)
		} else if e.States&element.Invalid != 0 {
			said += "; the field " + element.Quote(e.Name) + " is invalid"
		}
	}
	return said
}
