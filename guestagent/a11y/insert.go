package a11y

import (
	"context"
	"unicode/utf8"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Insert gives text to one editable field of the process pid, in place of its selection or of all that it holds.
// No key is pressed, so a change of focus cannot send the text elsewhere. It reports whether the field took all of it.
func (c *Client) Insert(ctx context.Context, pid int, key Key, text string, replace bool) (held bool, err error) {
	err = c.with(ctx, pid, func(root object) error {
		if root.Name != key.object.Name {
			return ErrNoTree
		}
		o := root.at(key.object)
		if o.role() == roleTerminal || !o.states().has(focused|editable) {
			return fault.New(fault.Conflict, "the field lost the keyboard, so nothing was typed").Try("Click it, and try again.")
		}
		before := o.characters()
		from, to := int32(0), before
		if !replace {
			from = property[int32](o, "Text.CaretOffset")
			if to = from; call[int32](o, "Text.GetNSelections") > 0 {
				_ = o.invoke(prefix+"Text.GetSelection", int32(0)).Store(&from, &to) // If this fails, nothing is replaced.
			}
		}
		if to-from == before {
			o.invoke(prefix+"EditableText.SetTextContents", text)
		} else {
			o.invoke(prefix+"EditableText.DeleteText", from, to)
			o.invoke(prefix+"EditableText.InsertText", from, text, int32(len(text)))
		}
		length := int32(utf8.RuneCountInString(text))
		o.invoke(prefix+"Text.SetCaretOffset", from+length)
		held = o.characters() == before-(to-from)+length
		return nil
	})
	return held, err
}
