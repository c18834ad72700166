package worker

import (
	"context"

	"github.com/computer-mcp/computer-mcp/guestagent/application"
	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/reader"
	"github.com/computer-mcp/computer-mcp/guestagent/selfcheck"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// wireReading serves what needs both the desktop and the browser: reading, opening applications and the self-check.
func (w *worker) wireReading(ctx context.Context, b *browser.Browser, writer element.Writer) {
	r := reader.New(w.desktop, b, writer)
	r.Serve(w.mux)
	w.atExit(ctx, r.OCR.Reset)
	(&application.Opener{Desktop: w.desktop, Browser: b, Native: r.Native, Logs: logs.Default, Workspace: wire.Workspace}).Serve(w.mux)
	(&selfcheck.Checker{Desktop: w.desktop, Native: r.Native, OCR: r.OCR, Browser: b}).Serve(w.mux)
}
