package recorder

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Event notes what the owner did in the live view.
func (r *Recorder) Event(ctx context.Context, e wire.InputEvent) {
	if !slices.Contains([]string{wire.InputButtonDown, wire.InputButtonUp, wire.InputWheel, wire.InputKeyDown, wire.InputText}, e.Kind) {
		return
	}
	r.with(ctx, func(ctx context.Context, t *take) {
		switch e.Kind {
		case wire.InputButtonDown:
			t.press(ctx, e.Point, wire.TaughtStep{Action: "click", Button: [...]string{"", "middle", "right", "back", "forward"}[e.Button], Modifiers: e.Modifiers})
		case wire.InputButtonUp:
			t.release(ctx, e.Point)
		case wire.InputWheel:
			for direction, steps := range map[string]int{"down": e.Down, "up": -e.Down, "right": e.Right, "left": -e.Right} {
				if steps > 0 {
					t.wheel(ctx, e.Point, wire.TaughtStep{Action: "scroll", Direction: direction, Steps: steps, Modifiers: e.Modifiers})
				}
			}
		case wire.InputKeyDown:
			sym, _ := input.Key(e.Key)
			held, _ := input.ParseModifiers(e.Modifiers)
			t.key(ctx, strokeOf(append(held, sym)))
		case wire.InputText:
			t.text(ctx, e.Text)
		}
	})
}

// action notes a desktop action, whose points are in screen pixels.
func (r *Recorder) action(ctx context.Context, a wire.Action) {
	if a.Looks() || a.Action == wire.ActionClipboardWrite {
		return
	}
	r.with(ctx, func(ctx context.Context, t *take) {
		at, _ := t.Desktop.Input.Pointer()
		if a.X != nil {
			at = wire.Point{X: *a.X, Y: *a.Y}
		}
		click := wire.TaughtStep{Action: "click", Button: strings.TrimPrefix(a.Button, "left"), Modifiers: a.Modifiers}
		switch a.Action {
		case wire.ActionClick, wire.ActionMouseDown, wire.ActionDrag:
			if t.pressed = nil; a.Clicks > 1 {
				click.Clicks = a.Clicks
			}
			if t.press(ctx, at, click); a.Action == wire.ActionDrag {
				t.release(ctx, wire.Point{X: *a.ToX, Y: *a.ToY})
			} else if a.Action == wire.ActionClick {
				t.pressed = nil
			}
		case wire.ActionMouseUp:
			t.release(ctx, at)
		case wire.ActionMove:
			t.hover(ctx, at)
		case wire.ActionScroll:
			t.wheel(ctx, at, wire.TaughtStep{Action: "scroll", Direction: a.Direction, Steps: cmp.Or(a.Steps, 3), Modifiers: a.Modifiers})
		case wire.ActionType:
			if a.Secret == "" {
				t.text(ctx, *a.Text)
				break
			}
			now := t.catchUp(ctx)
			t.leave(ctx, now)
			t.addOn(now, now.Focused(), wire.TaughtStep{Action: "type", Secret: a.Secret})
		case wire.ActionKey, wire.ActionHoldKey:
			held, _ := input.ParseModifiers(a.Modifiers)
			chords, _ := input.ParseKeys(a.Key)
			t.keys(ctx, held, slices.Repeat(chords, max(a.Steps, 1)))
		case wire.ActionFocusWindow:
			now := t.catchUp(ctx)
			t.leave(ctx, now)
			t.followShell(now)
		}
	})
}

// Open notes a program or an address that is about to be opened.
func (r *Recorder) Open(ctx context.Context, request wire.OpenRequest) (done func(opened bool)) {
	r.with(ctx, func(ctx context.Context, t *take) { t.leave(ctx, t.catchUp(ctx)) })
	return func(opened bool) {
		if !opened {
			return
		}
		r.with(ctx, func(_ context.Context, t *take) {
			if command := strings.TrimSpace(request.Command); strings.Contains(command, ":") {
				t.navigate(command)
			} else if command == "chromium" && len(request.Args) == 1 {
				t.navigate(request.Args[0])
			} else {
				t.add(nil, wire.TaughtStep{Action: "open", Value: strings.Join(append([]string{command}, request.Args...), "\n")})
			}
		})
	}
}

// Browse notes a browser action that is about to be performed. One that fails leaves no step.
func (r *Recorder) Browse(ctx context.Context, a wire.BrowserAction) (done func(error)) {
	var undo func()
	if a.Action != "wait" {
		r.with(ctx, func(ctx context.Context, t *take) {
			now := t.catchUp(ctx)
			if a.Action != "press" {
				t.leave(ctx, now)
			}
			count := len(t.entries)
			t.toolbar = nil
			t.browse(ctx, now, a)
			undo = func() {
				if r.take == t && len(t.entries) > count {
					t.typing.stop()
					t.entries, t.pending, t.typing = t.entries[:count], nil, nil
				}
			}
		})
	}
	return func(err error) {
		if undo == nil {
			return
		}
		r.with(context.WithoutCancel(ctx), func(ctx context.Context, t *take) {
			if err != nil {
				undo()
			} else if a.Action == "fill" || a.Action == "select" {
				t.leave(ctx, t.look(ctx))
			}
		})
	}
}

func (t *take) browse(ctx context.Context, now *scene.Scene, a wire.BrowserAction) {
	target := -1
	if a.Ref+a.Selector != "" {
		h, err := t.Browser.Resolve(ctx, a)
		if err != nil {
			return
		}
		if now.IndexOf(h) < 0 {
			now = t.CurrentTab(ctx)
			t.see(now)
		}
		if now.Page == nil {
			return
		}
		if target = now.Holder(ctx, h); target < 0 && a.Action != "upload" {
			t.add(now, wire.TaughtStep{}).doubt = "a " + a.Action + " on an element that has no words or role was left out"
			return
		}
	} else if now.Page == nil {
		now = t.CurrentTab(ctx)
	}
	switch a.Action {
	case "navigate":
		t.navigate(a.URL)
	case "new_tab":
		if t.shortcut(now, "ctrl+t"); a.URL != "" {
			t.navigate(a.URL)
		}
	case "back", "forward", "reload", "close_tab":
		t.shortcut(now, map[string]string{"back": "alt+left", "forward": "alt+right", "reload": "f5", "close_tab": "ctrl+w"}[a.Action])
	case "switch_tab":
		if now.Page != nil {
			if i := slices.IndexFunc(now.Page.Tabs, func(tab wire.BrowserTab) bool { return tab.Tab == a.Tab }); i >= 0 {
				t.add(now, wire.TaughtStep{Action: "switch_tab", Value: now.Page.Tabs[i].Title})
			}
		}
	case "evaluate":
		t.add(now, wire.TaughtStep{}).doubt = "a script was run, and scripts are not recorded"
	case "dialog":
	default:
		t.browseOn(ctx, now, target, a)
	}
}

func (t *take) browseOn(ctx context.Context, now *scene.Scene, i int, a wire.BrowserAction) {
	switch {
	case now.Page == nil:
	case a.Action == "press":
		chords, _ := input.ParseKeys(a.Key)
		for _, chord := range chords {
			if i < 0 {
				i = now.Focused()
			}
			t.keyOn(ctx, now, i, strokeOf(chord))
		}
	case a.Action == "upload":
		// A hidden input is not on the page, and can be known only by its selector.
		if e := t.addOn(now, i, wire.TaughtStep{Action: "upload", Value: a.Text}); i < 0 {
			e.Target.Selector = a.Selector
		}
	case i < 0:
	case a.Action == "click":
		t.clickOn(ctx, now, i, wire.TaughtStep{Action: "click"})
	case a.Action == "hover":
		t.addOn(now, i, wire.TaughtStep{Action: "hover"})
	case a.Action == "select":
		t.expect(t.addOn(now, i, wire.TaughtStep{Action: "select", Value: a.Text}), now)
	case a.Secret != "":
		t.addOn(now, i, wire.TaughtStep{Action: "type", Secret: a.Secret})
	case a.Action == "fill":
		if t.enter(ctx, now, i, nil); t.typing != nil {
			t.typing.keys, t.typing.typed, t.typing.filled = []rune(a.Text), true, true
		}
	}
}

func (t *take) navigate(typed string) {
	if address, err := browser.Address(typed); err == nil {
		t.add(nil, wire.TaughtStep{Action: "navigate", Value: address})
	}
}
