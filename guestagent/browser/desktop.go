package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// glance is how long the desktop's tools wait for a page. They have other ways to go on.
const glance = time.Second

// View is what a browser window shows of its page, in screen pixels.
type View struct {
	// Area is the part of the window that the page fills.
	Area wire.Box
	// Elements are those that are on screen.
	Elements []element.Element
	// Pictures are the canvases, images and videos, whose text only OCR can read.
	Pictures []wire.Box
	// Focused is whether the page has the keyboard, and not the browser's own controls or another window.
	Focused bool
}

// View reads the page in a window. It returns nil for a window that is not the browser's, or whose page
// cannot answer, as when a dialog is open.
func (b *Browser) View(ctx context.Context, window wire.Window) (*View, error) {
	t := b.tabIn(ctx, window)
	if t == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, framePatience, errHung)
	defer cancel()
	r, err := t.read(ctx)
	if err != nil {
		return nil, err
	}
	t.remember(r)
	return &View{Area: r.Area, Focused: r.Focused, Pictures: r.pictures, Elements: onScreen(r.elements)}, nil
}

// onScreen drops what does not show, and closes the gaps that this leaves in depth.
func onScreen(elements []element.Element) (kept []element.Element) {
	var depths []int // of the kept ancestors
	for _, e := range elements {
		for len(depths) > 0 && depths[len(depths)-1] >= e.Depth {
			depths = depths[:len(depths)-1]
		}
		if _, ok := e.Centre(); ok {
			depths = append(depths, e.Depth)
			e.Depth = len(depths) - 1
			kept = append(kept, e)
		}
	}
	return kept
}

// tabIn returns the tab that a window shows, or nil.
func (b *Browser) tabIn(ctx context.Context, window wire.Window) *tab {
	in := b.running()
	if in == nil || window.PID != in.process.PID() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, glance)
	defer cancel()
	var found *tab
	for _, t := range slices.Backward(locked(in, func() []*tab { return slices.Clone(in.tabs) })) {
		var s surface
		if d := locked(in, t.top); d == nil || d.run(ctx, ask(&s, "surface")) != nil || s.Hidden {
			continue
		}
		// The browser's own menus and dialogs are windows of the same process, but hold no page.
		const slack = 8
		box := window.Box
		if s.Area.X < box.X-slack || s.Area.Y < box.Y-slack || s.Area.X+s.Area.Width > box.X+box.Width+slack || s.Area.Y+s.Area.Height > box.Y+box.Height+slack {
			continue
		}
		// Several windows may lie exactly over each other.
		if window.Active && s.Focused || s.Title != "" && window.Title == s.Title+" - Chromium" {
			return t
		}
		if found == nil && (s.Title == "" || strings.Contains(window.Title, s.Title)) {
			found = t
		}
	}
	return found
}

// Point brings a page's element into view and returns a screen point at which the pointer hits it.
func (b *Browser) Point(ctx context.Context, h element.Handle) (point wire.Point, err error) {
	n, err := nodeOf(h)
	if err == nil {
		err = n.doc.tab.raise(ctx)
	}
	if err == nil {
		err = patiently(ctx, limits.BrowserUsable, func() error {
			at, shown, err := n.aim(ctx, need{Enabled: true, Still: true})
			if point = shown.placement().point(at.X, at.Y); err != nil || !at.Scrolled && !shown.Hidden {
				return err
			}
			return n.doc.run(ctx, ask(nil, "painted")) // The real pointer meets what has been drawn.
		})
	}
	return point, explainRefusal(err, b.config.Writer.Refs.Of(h))
}

// Feels reports whether the element's page sees the real pointer once move has put it there. The browser's find bar,
// suggestions and bubbles lie over the page, and neither the page nor the window system knows of them.
func (b *Browser) Feels(ctx context.Context, h element.Handle, move func()) (came bool, err error) {
	n, err := nodeOf(h)
	if err == nil {
		err = n.doc.run(ctx, ask(nil, "expectPointer", n.id))
	}
	for began := time.Now(); err == nil && !came && time.Since(began) < 2*glance; {
		move()
		err = n.doc.run(ctx, ask(&came, "pointerCame"))
	}
	return came, explainRefusal(err, b.config.Writer.Refs.Of(h))
}

// Open shows each address in a tab of its own, or just the browser if there is none. It does not wait for the pages.
func (b *Browser) Open(ctx context.Context, addresses ...string) error {
	return b.open(ctx, addresses, func(*tab, *cdp.Call) {})
}

// Load shows an address as Open does, and waits for its server. The note says what went wrong with the page, if anything.
func (b *Browser) Load(ctx context.Context, address string) (note string, err error) {
	err = b.open(ctx, []string{address}, func(t *tab, navigation *cdp.Call) {
		var reply struct {
			ErrorText  string
			IsDownload bool
		}
		err := t.wait(ctx, limits.WindowWait, navigation, &reply)
		status := locked(t.in, func() int { return t.status })
		refused, invalid := errors.AsType[*cdp.Error](err)
		switch {
		case reply.IsDownload:
			note = "The address is a download, which goes to " + b.config.Downloads + "."
		case invalid, reply.ErrorText != "":
			if invalid {
				reply.ErrorText = refused.Message
			}
			failure := fault.From(navigationFailed(address, reply.ErrorText, status))
			note = "The browser is open, but " + failure.Message + ". " + failure.Hint
		case err != nil && !interrupted(err):
			note = "The page has not arrived yet."
		case status >= 400:
			note = fmt.Sprintf("The server answered with status %d.", status)
		}
	})
	return note, err
}

func (b *Browser) open(ctx context.Context, addresses []string, started func(*tab, *cdp.Call)) error {
	urls := make([]string, len(addresses))
	for i, address := range addresses {
		var err error
		if urls[i], err = Address(address); err != nil {
			return err
		}
	}
	in, fresh, err := b.ensure(ctx)
	if err != nil {
		return err
	}
	t, err := in.tab(0)
	if err != nil {
		return err
	}
	if err := t.raise(ctx); err != nil {
		return err
	}
	for i, url := range urls {
		if i > 0 || !fresh {
			if t, err = in.newTab(ctx); err != nil {
				return err
			}
		}
		started(t, t.session.Start("Page.navigate", cdp.Params{"url": url}))
	}
	return nil
}

// Busy reports whether the current tab waits for a page, a request or a short timer that began after since.
// It asks the page nothing.
func (b *Browser) Busy(since time.Time) bool {
	in := b.running()
	if in == nil {
		return false
	}
	in.jar.Touch() // Someone is using the desktop, and a page may set cookies without a request.
	t := in.front()
	return t != nil && locked(in, func() bool {
		return t.dialog == nil && (t.fetching(since) || t.timing.After(since) && time.Since(t.timing) < limits.BrowserTimers)
	})
}

// Field is a page's text field that has the keyboard.
type Field struct{ node node }

// Field returns the text field that has the keyboard in the active window, or nil.
func (b *Browser) Field(ctx context.Context, active wire.Window) *Field {
	t := b.tabIn(ctx, active)
	if t == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, glance)
	defer cancel()
	for d := locked(t.in, t.top); d != nil; {
		var focus struct{ Field, Frame int }
		if d.run(ctx, ask(&focus, "typingTarget")) != nil || focus.Field+focus.Frame == 0 {
			break
		}
		if focus.Field != 0 {
			return &Field{node{d, focus.Field}}
		}
		d, _ = node{d, focus.Frame}.inner(ctx)
	}
	return nil
}

// Insert puts text at the caret, as an input method does.
func (f *Field) Insert(ctx context.Context, text string) (bool, error) {
	d := f.node.doc
	var focus struct{ Field int }
	if d.run(ctx, ask(&focus, "typingTarget")) != nil || focus.Field != f.node.id {
		return false, nil //nolint:nilerr // Nothing was sent, so the caller can type key by key.
	}
	err := d.tab.call(ctx, d.session, "Input.insertText", cdp.Params{"text": text}, nil)
	if interrupted(err) {
		return true, nil
	}
	return true, err
}

// Value reads the field back, unless it is a password.
func (f *Field) Value(ctx context.Context) (value string, ok bool) {
	var held *string
	if f.node.doc.runWithin(ctx, glance, ask(&held, "plainContent", f.node.id)) != nil || held == nil {
		return "", false
	}
	return *held, true
}
