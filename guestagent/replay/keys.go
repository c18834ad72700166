package replay

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// debounce is how long a native field gets before a key follows its text. GTK's file chooser looks at a name
// 150 ms after the last letter, with no sign of waiting, and may drop an Enter that comes sooner.
const debounce = 300 * time.Millisecond

func (f *performance) press(ctx context.Context) error {
	if f.Key == "" {
		return invalid("the key step names no key")
	}
	var h element.Handle
	if f.index >= 0 {
		h = f.before.Elements[f.index].Handle
	}
	// Only the real keyboard reaches the browser's own shortcuts.
	ownKey := slices.ContainsFunc([]string{"ctrl+", "alt+", "super+"}, func(held string) bool { return strings.Contains(strings.ToLower(f.Key), held) }) ||
		len(f.Key) > 1 && (f.Key[0] == 'f' || f.Key[0] == 'F') || len(f.Modifiers) > 0
	if f.before.Page != nil && !ownKey {
		return f.browse(ctx, h, wire.BrowserAction{Action: "press", Key: strings.TrimSpace(strings.Repeat(f.Key+" ", max(f.Steps, 1)))})
	}
	if err := f.focus(ctx); err != nil {
		return err
	}
	if f.before.Page == nil && f.index >= 0 && !scene.HoldsLines(f.before.Elements[f.index]) {
		if err := input.Pause(ctx, time.Until(f.typed.Add(debounce))); err != nil {
			return err
		}
	}
	_, err := f.send(ctx, element.Handle{}, wire.Action{Action: wire.ActionKey, Key: f.Key, Modifiers: f.Modifiers, Steps: f.Steps})
	return err
}

// focus gives the target the keyboard, without operating it.
func (f *performance) focus(ctx context.Context) error {
	if f.index < 0 || f.before.Focused() == f.index {
		return nil
	}
	e := f.before.Elements[f.index]
	if e.Source == element.Page {
		return f.browse(ctx, e.Handle, wire.BrowserAction{Action: "press", Key: "shift"})
	}
	if !meaning.Is(e.Role, meaning.Fields+" paragraph cell listitem treeitem") {
		return fault.New(fault.NotFound, "%s does not have the keyboard", meaning.Words(*f.Target)).Try("Teach the step again with a click.")
	}
	_, err := f.send(ctx, e.Handle, wire.Action{Action: wire.ActionClick})
	return err
}
