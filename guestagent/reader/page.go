package reader

import (
	"context"
	"image"
	"slices"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// overlayHeight is how far down a page the browser draws its suggestions, find bar and bubbles. They are no windows
// of their own, and the only sign of one is that the page has lost the keyboard.
const overlayHeight = 400

// readPage takes the page from the browser, and leaves its toolbar, pop-ups and pictures to OCR.
func (r *Reader) readPage(ctx context.Context, p *part) error {
	if p.Popup {
		p.toolbars = p.exposed
		return nil
	}
	view, err := r.browser.View(ctx, p.Window)
	if err != nil {
		p.remark("cannot describe its page: %s", element.Quote(err.Error()))
	}
	if view != nil {
		p.elements, p.described = view.Elements, true
		p.toolbars = region{p.Box.Rectangle()}.without(view.Area.Rectangle())
		if p.Active && !view.Focused {
			p.overlay = view.Area.Rectangle()
			p.overlay.Max.Y = min(p.overlay.Max.Y, p.overlay.Min.Y+overlayHeight)
			p.toolbars = append(p.toolbars, p.overlay)
		}
		p.undescribed = slices.Clone(p.toolbars)
		for _, picture := range view.Pictures {
			p.undescribed = append(p.undescribed, picture.Rectangle())
		}
	}
	return ctx.Err()
}

// locateInPage has the browser scroll to the element and hit-test it, and then looks for windows over that point.
func (r *Reader) locateInPage(ctx context.Context, h element.Handle) (wire.Point, error) {
	at, err := r.browser.Point(ctx, h)
	if err != nil {
		return at, err
	}
	spot := wire.Box{X: at.X, Y: at.Y, Width: 1, Height: 1}.Rectangle()
	for _, p := range r.survey() {
		if p.PID != r.browser.PID() || p.Popup || p.Minimized || !image.Point(at).In(p.Box.Rectangle()) {
			continue
		}
		if len(p.exposed.within(spot)) == 0 {
			return at, r.covered(p, element.Element{Handle: h, Role: "element"}, spot)
		}
		return at, r.checkReach(ctx, h, at)
	}
	return at, fault.New(fault.TargetCovered, "%s is in a browser window that is not on the screen", r.writer.Refs.Of(h)).Try("Use focus_window, or browser_action.")
}

// checkReach moves the pointer to the point, and fails if the page does not see it come.
func (r *Reader) checkReach(ctx context.Context, h element.Handle, at wire.Point) error {
	pointer := r.desktop.Input
	if pointer.Dragging() { // Its moves go to whatever it was pressed on.
		return nil
	}
	came, err := r.browser.Feels(ctx, h, func() {
		pointer.Move(wire.Point{X: at.X + 1, Y: at.Y}) // It may be there already.
		pointer.Move(at)
	})
	if err != nil || came {
		return err
	}
	return fault.New(fault.TargetCovered, "%s is behind the browser's own find bar, suggestions, bubble or menu", r.writer.Refs.Of(h)).
		Try("Close that, as escape usually does, or use browser_action.")
}
