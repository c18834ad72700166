// Package reader says what is on the screen, and where a ref is now. For each window it takes the page or the
// application's own tree, fills what those leave out with OCR, and removes what other windows hide.
package reader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/ocr"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Reader reads one desktop. It is safe for concurrent use.
type Reader struct {
	Native *a11y.Client
	OCR    *ocr.Engine

	desktop *desktop.Desktop
	browser *browser.Browser
	writer  element.Writer
	seen    sightings
	// typedInto is the field that last had the keyboard, and most likely has it still.
	typedInto atomic.Pointer[a11y.Key]
}

// New returns a Reader that shares the browser's writer, and so its refs.
func New(d *desktop.Desktop, b *browser.Browser, writer element.Writer) *Reader {
	return &Reader{Native: &a11y.Client{}, OCR: ocr.New(), desktop: d, browser: b, writer: writer}
}

// Serve makes mux answer readings, and lets the desktop's actions use refs, wait for text and read typing back.
func (r *Reader) Serve(mux *link.Mux) {
	wire.ReadDesktop.Handle(mux, r.outline)
	r.desktop.Locate, r.desktop.Shows = r.locate, r.shows
	r.desktop.Fields = append(r.desktop.Fields, r.field)
	r.desktop.TypeSecret = r.typeSecret
	r.desktop.Observers = append(r.desktop.Observers, r.noteDeletion)
}

func (r *Reader) outline(ctx context.Context, request wire.OutlineRequest) (string, error) {
	elements, err := r.Elements(ctx, request)
	if err != nil {
		return "", err
	}
	if len(elements) == 0 {
		return "# no window is open\n", nil
	}
	// Remarks stay whatever the query, since they may be why it finds nothing.
	var remarks strings.Builder
	elements = slices.DeleteFunc(elements, func(e element.Element) bool {
		if e.Role == roleRemark && request.Cursor == "" && remarks.Len() < limits.RemarkBytes {
			fmt.Fprintf(&remarks, "# %s\n", e.Name)
		}
		return e.Role == roleRemark
	})
	text, err := r.writer.Outline(elements, request.Query, request.Cursor)
	return remarks.String() + text, err
}

// Elements returns what the request's window, or the screen, shows: each window, frontmost first, above its elements.
// The query only adds the OCR words that it names.
func (r *Reader) Elements(ctx context.Context, request wire.OutlineRequest) ([]element.Element, error) {
	parts, err := r.readTrees(ctx, request)
	if err == nil && request.Source != wire.SourceTree {
		err = r.readPixels(ctx, parts, request)
	}
	if err != nil {
		return nil, err
	}
	return merge(parts, request), nil
}

// readTrees returns a part for each window that the request means, with its tree if it has one.
func (r *Reader) readTrees(ctx context.Context, request wire.OutlineRequest) ([]*part, error) {
	if len(request.Languages) > limits.OCRLanguages {
		return nil, fault.New(fault.InvalidArgument, "%d languages are more than the %d that one reading takes", len(request.Languages), limits.OCRLanguages).
			Try("Name those that are on the screen, the likeliest first.")
	}
	if _, err := r.OCR.Languages(ctx, request.Languages); err != nil {
		return nil, err
	}
	parts := r.survey()
	if request.Window != "" {
		var windows []wire.Window
		for _, p := range parts {
			if !p.Popup {
				windows = append(windows, p.Window)
			}
		}
		w, err := window.Find(windows, request.Window)
		if err != nil {
			return nil, err
		}
		parts = slices.DeleteFunc(parts, func(p *part) bool { return p.ID != w.ID && (!p.Popup || p.PID != w.PID) })
	}
	if request.Source == wire.SourceOCR {
		return parts, nil
	}
	var reads errgroup.Group
	for _, p := range parts {
		if len(p.exposed) > 0 || request.Window != "" {
			reads.Go(func() error { return r.readTree(ctx, p) })
		}
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return withoutOwnedMenus(parts), nil
}

// readTree fails only if the call has ended: a window whose tree cannot be had is left to OCR.
func (r *Reader) readTree(ctx context.Context, p *part) error {
	if p.PID == r.browser.PID() {
		return r.readPage(ctx, p)
	}
	tree, err := r.Native.Read(ctx, p.Layer)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, a11y.ErrFrozen):
		p.remark("does not answer; it may be busy or frozen")
	case errors.Is(err, a11y.ErrNoTree):
	case err != nil:
		p.remark("has no tree because accessibility is down; computer_selfcheck restarts it")
	default:
		p.elements, p.undescribed, p.described = tree.Elements, tree.Pictures, true
		if tree.Blocker != nil {
			p.remark("ignores input until its dialog %s is closed", element.Quote(*tree.Blocker))
		}
		if tree.Cut {
			p.remark("holds more than %d objects; the rest are left out", limits.NativeElements)
		}
	}
	return nil
}
