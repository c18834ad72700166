package worker

import (
	"cmp"
	"context"
	"os"

	"github.com/computer-mcp/computer-mcp/guestagent/application"
	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/menu"
	"github.com/computer-mcp/computer-mcp/guestagent/reader"
	"github.com/computer-mcp/computer-mcp/guestagent/selfcheck"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// wireReading serves what needs both the desktop and the browser: reading, opening applications and the self-check.
func (w *worker) wireReading(ctx context.Context, b *browser.Browser, writer element.Writer) (*reader.Reader, *application.Opener) {
	r := reader.New(w.desktop, b, writer)
	r.Serve(w.mux)
	w.atExit(ctx, r.OCR.Reset)
	opener := &application.Opener{Desktop: w.desktop, Browser: b, Native: r.Native, Logs: w.logs, Workspace: w.workspace}
	if w.display != nil {
		// What the owner saves from an application must not land in a folder that goes with the computer.
		opener.Workspace, opener.Vet, opener.OwnersBrowser = cmp.Or(os.Getenv("HOME"), "/"), menu.Command, w.off(wire.BrowserTools) != nil
	}
	opener.Serve(w.mux)
	(&selfcheck.Checker{Desktop: w.desktop, Native: r.Native, OCR: r.OCR, Browser: b}).Serve(w.mux)
	return r, opener
}
