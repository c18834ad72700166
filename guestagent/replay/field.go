package replay

import (
	"context"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// typeValue puts the value in the target, and reads it back.
func (f *performance) typeValue(ctx context.Context) error {
	if f.secret != nil {
		return f.typeSecret(ctx)
	}
	if f.index < 0 || f.Insert {
		return f.typeKeys(ctx)
	}
	e := f.before.Elements[f.index]
	if e.Source == element.Page {
		if err := f.browse(ctx, e.Handle, wire.BrowserAction{Action: "fill", Text: f.Value}); err != nil || f.answer.Dialog != nil {
			return err
		}
		// A real key wakes whatever listens only for keys, such as a filter. The page may have moved on already.
		if meaning.Is(e.Role, "textbox searchbox combobox") {
			_, _ = f.Browser.Act(ctx, wire.BrowserAction{Action: "press", Key: "shift"})
		}
		return nil
	}
	if strings.ContainsAny(f.Value, "\n\t") && !scene.HoldsLines(e) {
		return invalid("%s holds one line, and the text has a line break or a tab", meaning.Words(*f.Target))
	}
	if err := f.focus(ctx); err != nil {
		return err
	}
	keys := "ctrl+a"
	if f.Value == "" {
		keys += " backspace"
	}
	if _, err := f.send(ctx, element.Handle{}, wire.Action{Action: wire.ActionKey, Key: keys}); err != nil {
		return err
	}
	if err := f.sendText(ctx); err != nil || e.States&element.Password != 0 {
		return err
	}
	if held, ok := f.Content(ctx, f.before, e); ok && held != f.Value {
		return unverified("the text was typed, but %s holds %.200q", meaning.Words(*f.Target), held)
	}
	return nil
}

// typeSecret presses no key, so that the value can go only where it was checked.
func (f *performance) typeSecret(ctx context.Context) error {
	if f.index >= 0 && !f.Insert && f.before.Elements[f.index].Source == element.Page {
		return f.browse(ctx, f.before.Elements[f.index].Handle, wire.BrowserAction{Action: "fill", Secret: f.Secret})
	}
	if err := f.focus(ctx); err != nil {
		return err
	}
	effect, err := f.send(ctx, element.Handle{}, wire.Action{Action: wire.ActionType, Secret: f.Secret})
	if err == nil && !*effect.Verified {
		return unverified("the secret was typed, but the field does not hold it")
	}
	return err
}

// typeKeys types at the caret.
func (f *performance) typeKeys(ctx context.Context) error {
	inEditor := f.index >= 0 && scene.HoldsLines(f.before.Elements[f.index])
	if !inEditor && strings.ContainsAny(f.Value, "\n\t") {
		return invalid("the text has a line break or a tab, which would be pressed as a key that was not taught")
	}
	if err := f.focus(ctx); err != nil {
		return err
	}
	return f.sendText(ctx)
}

func (f *performance) sendText(ctx context.Context) error {
	if f.Value == "" {
		return nil
	}
	effect, err := f.send(ctx, element.Handle{}, wire.Action{Action: wire.ActionType, Text: &f.Value})
	if err == nil && f.index >= 0 && effect.Verified != nil && !*effect.Verified {
		return unverified("the text was typed, but %s does not hold it", meaning.Words(*f.Target))
	}
	return err
}

// choose picks an option of a drop-down list.
func (f *performance) choose(ctx context.Context) error {
	e, err := f.element()
	if err != nil {
		return err
	}
	if e.Source == element.Page {
		return f.browse(ctx, e.Handle, wire.BrowserAction{Action: "select", Text: f.Value})
	}
	if meaning.Says(e.Value, f.Value) {
		return nil
	}
	if _, err := f.send(ctx, e.Handle, wire.Action{Action: wire.ActionClick}); err != nil {
		return err
	}
	err = until(ctx, f.patience, func() error {
		s := f.Read(ctx, f.before.Window)
		i, err := s.Find(wire.Target{Role: "menuitem", Name: f.Value})
		if err == nil {
			_, err = f.send(ctx, s.Elements[i].Handle, wire.Action{Action: wire.ActionClick})
		}
		return err
	})
	if err != nil {
		return err
	}
	s := f.Read(ctx, f.before.Window)
	if i := s.IndexOf(e.Handle); i >= 0 && !meaning.Says(s.Elements[i].Value, f.Value) {
		return unverified("%q was chosen, but %s holds %q", f.Value, meaning.Words(*f.Target), s.Elements[i].Value)
	}
	return nil
}

// uploadUnseen gives a file to an input that the page hides, which has only its selector to be known by.
func (f *performance) uploadUnseen(ctx context.Context) error {
	return until(ctx, f.patience, func() (err error) {
		t := f.Target
		if f.before, _, err = f.locate(ctx, &wire.Target{Source: t.Source, Window: t.Window, Beside: t.Beside}, false); err != nil || f.Value == "" {
			return err
		}
		if err = f.browse(ctx, element.Handle{}, wire.BrowserAction{Action: "upload", Selector: t.Selector, Text: f.Value}); err != nil && f.Sent {
			return final{err}
		}
		return err
	})
}

func (f *performance) upload(ctx context.Context) error {
	e, err := f.element()
	if err != nil || f.Value == "" { // An attachment may be optional.
		return err
	}
	return f.browse(ctx, e.Handle, wire.BrowserAction{Action: "upload", Text: f.Value})
}
