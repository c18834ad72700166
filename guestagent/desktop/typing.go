package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// keyedLength is the longest line of ASCII that is always typed key by key.
	// Codes, dates and card numbers are shorter, and their fields often react to each key.
	keyedLength = 40
	// fieldTime is how long the readers get to find the focused field or to read it.
	fieldTime = 2 * time.Second
)

func (d *Desktop) typeText(ctx context.Context, p plan, effect *wire.Effect) error {
	if p.at != nil {
		err := d.settled(ctx, func() error {
			d.Input.Move(*p.at)
			d.Input.Click(input.Left, 1)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if p.Secret != "" {
		held, err := d.TypeSecret(ctx, p.secret, p.replace)
		if effect.Verified = &held; !held {
			effect.Note = "The field does not hold the secret as typed: it may limit or reformat its input."
		}
		return err
	}
	if _, ok := window.Active(d.X); !ok {
		if len(window.Stack(d.X)) == 0 {
			return fault.New(fault.NotFound, "no window is open to type into").Try("Start a program with open_application.")
		}
		effect.Note = "No window had the keyboard, so the text may have gone nowhere. Click a field or use focus_window first."
	}
	text := []rune(p.text)
	typed, err := d.enter(ctx, text)
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Timeout, "time ran out after the first %d of %d characters were typed", typed, len(text)).
			Try("Type the rest in another call, or use clipboard_write and paste it.")
	}
	if err != nil {
		return fmt.Errorf("the first %d of %d characters were typed: %w", typed, len(text), err)
	}
	return nil
}

// enter types the text, and returns how much of it went in. Line breaks and tabs are always keys,
// since they may submit a form or move to another field. Where the field allows, long lines and
// characters that no key has are inserted instead.
func (d *Desktop) enter(ctx context.Context, text []rune) (typed int, err error) {
	keysUntil := func(end int) error {
		n, err := d.Input.Type(ctx, text[typed:end])
		typed += n
		return err
	}
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && text[end] != '\n' && text[end] != '\t'; {
			end++
		}
		line := text[start:end]
		if len(line) <= keyedLength && !slices.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII }) {
			continue
		}
		field := d.field(ctx)
		if field.Insert != nil && typed < start {
			// An insertion takes another road than keys do, and must not overtake them.
			if err := d.settled(ctx, func() error { return keysUntil(start) }); err != nil {
				return typed, err
			}
			field = d.field(ctx)
		}
		if field.Insert == nil {
			break
		}
		// A real key at the end wakes whatever listens only for keys, such as a list of suggestions.
		if last := len(line) - 1; line[last] <= unicode.MaxASCII {
			line = line[:last]
		}
		inserted, err := field.Insert(ctx, string(line))
		if err != nil {
			return typed, err
		}
		if !inserted {
			break
		}
		typed += len(line)
	}
	if typed < len(text) {
		err = keysUntil(len(text))
	}
	return typed, err
}

// settled sends input and waits for the desktop's answer.
func (d *Desktop) settled(ctx context.Context, send func() error) error {
	watch, err := d.Settler.Begin()
	if err != nil {
		return err
	}
	if err := send(); err != nil {
		return err
	}
	_, err = watch.Wait(ctx)
	return err
}

// field returns the editable field that has the keyboard, or one that can do nothing.
func (d *Desktop) field(ctx context.Context) Field {
	ctx, cancel := context.WithTimeout(ctx, fieldTime)
	defer cancel()
	if active, ok := window.Active(d.X); ok {
		for _, find := range d.Fields {
			if field := find(ctx, active); field != nil {
				return *field
			}
		}
	}
	return Field{}
}

// verify reads the field back, where it can be read.
func (d *Desktop) verify(ctx context.Context, text string, effect *wire.Effect) {
	ctx, cancel := context.WithTimeout(ctx, fieldTime)
	defer cancel()
	field := d.field(ctx)
	if field.Value == nil {
		return
	}
	value, ok := field.Value(ctx)
	// Rich text editors keep spaces from collapsing by making them non-breaking.
	plain := strings.NewReplacer("\u00a0", " ").Replace
	holds := strings.Contains(plain(value), plain(text))
	if !ok || !holds && strings.ContainsAny(text, "\n\t") {
		return // Those keys may have submitted the text or moved on.
	}
	if effect.Verified = &holds; !holds {
		effect.Note = "The field that has the keyboard does not hold the text as typed: it may limit or reformat its input. Look before you go on."
	}
}
