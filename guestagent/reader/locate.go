package reader

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/ocr"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const enabledPoll = 50 * time.Millisecond

// locate looks at the element afresh and returns a screen point at which the pointer hits it.
func (r *Reader) locate(ctx context.Context, ref string) (wire.Point, error) {
	h, err := r.writer.Refs.Resolve(ref)
	if err != nil {
		return wire.Point{}, err
	}
	var box image.Rectangle
	switch key := h.Key.(type) {
	case a11y.Key:
		// An application may enable a button a moment after the typing that calls for it.
		for began := time.Now(); ; time.Sleep(enabledPoll) {
			if box, err = r.locateNative(ctx, h, key); !fault.Is(err, fault.TargetDisabled) || time.Since(began) > limits.BrowserUsable {
				break
			}
		}
	case textKey:
		box, err = r.locateText(ctx, h, key)
	default:
		return r.locateInPage(ctx, h)
	}
	return wire.Point(centre(box)), err
}

// home returns the window that an element was found in, as it is now.
func (r *Reader) home(h element.Handle, id uint32) (*part, error) {
	parts := r.survey()
	i := slices.IndexFunc(parts, func(p *part) bool { return p.ID == id })
	if i < 0 {
		return nil, element.Stale(r.writer.Refs.Of(h))
	}
	if parts[i].Minimized {
		return nil, fault.New(fault.TargetCovered, "%s is in %s, which is minimised", r.writer.Refs.Of(h), describe(parts[i].Layer)).
			Try("Use focus_window with the window %d, then try again.", id)
	}
	return parts[i], nil
}

func (r *Reader) locateNative(ctx context.Context, h element.Handle, key a11y.Key) (image.Rectangle, error) {
	p, tree, e, err := r.findNative(ctx, h, key)
	if err == nil && (e == nil || e.Box.Rectangle().Dy() <= thinnestTarget) {
		if err = r.reveal(ctx, p, h, key); err == nil {
			p, tree, e, err = r.findNative(ctx, h, key)
		}
	}
	switch {
	case errors.Is(err, a11y.ErrFrozen):
		return image.Rectangle{}, fault.New(fault.Timeout, "%s does not answer, so nothing was sent", describe(p.Layer)).
			Try("Wait for the application, then read it again.")
	case errors.Is(err, a11y.ErrNoTree):
		return image.Rectangle{}, element.Stale(r.writer.Refs.Of(h))
	case err != nil:
		return image.Rectangle{}, err
	case e == nil:
		return image.Rectangle{}, fault.New(fault.StaleRef, "the element %s is no longer showing", r.writer.Refs.Of(h)).
			Try("Open the menu or tab that holds it, or read again with desktop_read.")
	case tree.Blocker != nil:
		return image.Rectangle{}, fault.New(fault.TargetCovered, "%s is blocked by the dialog %s", r.name(*e), element.Quote(*tree.Blocker)).
			Try("Answer or close that dialog first.")
	case e.States&element.Disabled != 0:
		return image.Rectangle{}, fault.New(fault.TargetDisabled, "%s is disabled", r.name(*e)).Try("Do what enables it first; desktop_read shows its state.")
	}
	// While a menu is open, a click elsewhere only closes it.
	if !key.InMenu && e.Role != "menu" && e.Role != "combobox" && slices.ContainsFunc(tree.Elements, func(e element.Element) bool { return inMenu(&e) }) {
		return image.Rectangle{}, fault.New(fault.TargetCovered, "%s is behind an open menu", r.name(*e)).Try("Press escape to close the menu, then try again.")
	}
	return r.uncovered(p, *e)
}

// thinnestTarget is the height, in pixels, below which an element at the edge of a pane is scrolled further in.
const thinnestTarget = 6

// findNative reads the element's window again. The element is nil if it is not showing there.
func (r *Reader) findNative(ctx context.Context, h element.Handle, key a11y.Key) (*part, *a11y.Tree, *element.Element, error) {
	p, err := r.home(h, key.Window)
	if err != nil {
		return nil, nil, nil, err
	}
	tree, err := r.Native.Read(ctx, p.Layer)
	if i := slices.IndexFunc(tree.Elements, func(e element.Element) bool { return e.Handle == h }); i >= 0 {
		return p, tree, &tree.Elements[i], err
	}
	return p, tree, nil, err
}

// reveal scrolls to the element and waits until its window has been laid out again.
func (r *Reader) reveal(ctx context.Context, p *part, h element.Handle, key a11y.Key) error {
	watch, err := r.desktop.Settler.Begin()
	if err != nil {
		return err
	}
	if alive, err := r.Native.Reveal(ctx, p.PID, key); err != nil {
		return err
	} else if !alive {
		return element.Stale(r.writer.Refs.Of(h))
	}
	_, err = watch.Wait(ctx)
	return err
}

// locateText reads the place again, which costs nothing unless its pixels have changed.
func (r *Reader) locateText(ctx context.Context, h element.Handle, key textKey) (image.Rectangle, error) {
	p, err := r.home(h, key.window)
	if err != nil {
		return image.Rectangle{}, err
	}
	client := p.Box.Rectangle()
	place := key.box.Add(client.Min)
	e := element.Element{Handle: h, Role: "ocr", Name: key.text, Box: wire.BoxOf(place)}
	if !place.In(client) {
		return image.Rectangle{}, element.Stale(r.writer.Refs.Of(h))
	}
	if hidden := p.exposed.outside(place); len(hidden) > 0 { // Text that is partly hidden cannot be checked.
		return image.Rectangle{}, r.covered(p, e, hidden.bounds())
	}
	frame, err := r.desktop.Screen.Capture()
	if err != nil {
		return image.Rectangle{}, err
	}
	phrases, err := r.OCR.Read(ctx, frame.RGBA(client), ocr.Options{Languages: strings.Fields(key.languages), Skip: p.exposed.outside(client), Touching: place})
	if err != nil {
		return image.Rectangle{}, err
	}
	there := slices.DeleteFunc(slices.Concat(phrases...), func(w ocr.Word) bool { return !centre(w.Box).In(place) })
	if fold(there.Text()) != fold(key.text) {
		return image.Rectangle{}, element.Stale(r.writer.Refs.Of(h))
	}
	return place, nil
}

// uncovered returns the piece of the element that a click would reach.
func (r *Reader) uncovered(p *part, e element.Element) (image.Rectangle, error) {
	if box := p.visible(&e); !box.Empty() {
		return box, nil
	}
	return image.Rectangle{}, r.covered(p, e, e.Box.Rectangle())
}

func (r *Reader) covered(p *part, e element.Element, hidden image.Rectangle) error {
	cover, ok := p.coverOf(hidden)
	if !ok {
		return fault.New(fault.TargetCovered, "%s is under the panel or off the screen", r.name(e)).Try("Move or maximise its window, then try again.")
	}
	err := fault.New(fault.TargetCovered, "%s is covered by %s", r.name(e), describe(cover))
	if cover.Popup {
		return err.Try("Press escape to close it, then try again.")
	}
	return err.Try("Use focus_window with the window %d, then try again.", p.ID)
}

// name describes an element in an error, without its value.
func (r *Reader) name(e element.Element) string {
	return r.writer.Line(element.Element{Handle: e.Handle, Role: e.Role, Name: e.Name})
}
