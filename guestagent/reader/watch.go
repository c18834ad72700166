package reader

import (
	"context"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// shows reports whether the text can be seen now. OCR runs only if no tree has it.
func (r *Reader) shows(ctx context.Context, text string) (bool, error) {
	var screen wire.OutlineRequest
	parts, err := r.readTrees(ctx, screen)
	if err != nil {
		return false, err
	}
	if holds(merge(parts, screen), text) {
		return true, nil
	}
	if err := r.readPixels(ctx, parts, screen); err != nil {
		return false, err
	}
	return holds(merge(parts, screen), text), nil
}

// holds reports whether the elements, read one after another, hold the text.
func holds(elements []element.Element, text string) bool {
	var words []string
	for _, e := range elements {
		isWindow := e.Depth == 0
		if e.Role == roleRemark || (isWindow && e.Box.Width == 0) {
			continue
		}
		// The values of these are not drawn.
		if words = append(words, e.Name); !isWindow && e.Role != "link" && e.Role != "table" && e.States&element.Password == 0 {
			words = append(words, e.Value)
		}
	}
	return strings.Contains(fold(strings.Join(words, " ")), fold(text))
}

// field returns the native field that has the keyboard, so that typing can be read back.
func (r *Reader) field(ctx context.Context, active wire.Window) *desktop.Field {
	if active.PID == r.browser.PID() {
		return nil
	}
	key := r.typedInto.Load()
	if key != nil && key.Window == active.ID {
		if _, ok := r.Native.Text(ctx, active.PID, *key); ok {
			return r.fieldOf(active, *key)
		}
	}
	tree, _ := r.Native.Read(ctx, window.Layer{Window: active}) // A window without a tree has no field to read.
	for _, e := range tree.Elements {
		if key, ok := e.Key.(a11y.Key); ok && e.States&element.Focused != 0 && (e.Role == "textbox" || e.Role == "spinbutton") {
			r.typedInto.Store(&key)
			return r.fieldOf(active, key)
		}
	}
	return nil
}

func (r *Reader) fieldOf(w wire.Window, key a11y.Key) *desktop.Field {
	return &desktop.Field{Value: func(ctx context.Context) (string, bool) { return r.Native.Text(ctx, w.PID, key) }}
}
