package worker

import (
	"context"
	"path/filepath"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/browser/chromium"
	"github.com/computer-mcp/computer-mcp/guestagent/browser/launch"
	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// newWriter returns the outline writer, with the one table of refs.
func (w *worker) newWriter() element.Writer {
	return element.Writer{
		Refs:    element.NewRefs(filepath.Join(w.home, wire.RefCounter)),
		ToImage: func(p wire.Point) wire.Point { return w.desktop.Screen.View.ToShot(p) },
	}
}

// wireBrowser serves the browser's methods, and lets the desktop's settling and typing know of pages.
func (w *worker) wireBrowser(ctx context.Context, writer element.Writer) (*browser.Browser, error) {
	log, err := w.logs.Open(logs.Browser)
	if err != nil {
		return nil, err
	}
	b := browser.New(browser.Config{
		Options:   chromium.Options{Env: w.browserEnv(), Profile: filepath.Join(w.home, ".config/chromium"), Downloads: w.downloads()},
		Workspace: w.workspace, Writer: writer, Log: log, Refusal: w.off(wire.BrowserTools),
	})
	w.atExit(ctx, func() {
		b.Close()
		_ = log.Close()
	})
	b.Deeds = &w.desktop.Deeds
	wire.BrowserSnapshot.Handle(w.mux, b.Snapshot)
	wire.BrowserAct.Handle(w.mux, func(ctx context.Context, step wire.BrowserStep) (wire.BrowserResult, error) {
		action := step.Action
		recorded := w.recorder.Browse(ctx, action)
		result, err := deed.Watch(b.Deeds, action.Action == "wait", func() (wire.BrowserResult, error) { return b.ActWith(ctx, action, step.Secret) })
		recorded(err)
		if err == nil && action.Screenshot {
			// The page is at rest, but the screen may not show that yet. If this fails, so does the screenshot.
			if watch, err := w.desktop.Settler.Begin(); err == nil {
				_, _ = watch.Wait(ctx)
			}
		}
		return result, err
	})
	w.desktop.Settler.AddSource(func(since time.Time) bool {
		if !b.Busy(since) {
			return false
		}
		active, _ := window.Active(w.desktop.X) // A page's polling must not hold up an action in another window.
		return active.PID == b.PID()
	})
	w.desktop.Fields = append(w.desktop.Fields, func(ctx context.Context, active wire.Window) *desktop.Field {
		if field := b.Field(ctx, active); field != nil {
			return &desktop.Field{Insert: field.Insert, Value: field.Value}
		}
		return nil
	})
	if w.display != nil {
		return b, nil // The owner's programs open the owner's browser.
	}
	return b, launch.Serve(ctx, b.Open)
}
