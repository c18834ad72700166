package worker

import (
	"context"
	"os"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/guestagent/files"
	"github.com/computer-mcp/computer-mcp/guestagent/freeze"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/guestagent/shell"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// wire gives each capability its methods. They last until ctx ends, across links;
// one that must clean up then registers with atExit.
func (w *worker) wire(ctx context.Context) error {
	wire.Hello.Handle(w.mux, w.hello)
	w.desktop.Serve(w.mux)
	sh := shell.New(w.workspace, w.logs)
	if sh.HandleLogs(w.mux); w.off(wire.TerminalTools) == nil {
		sh.Handle(w.mux)
	}
	if w.display != nil {
		w.atExit(ctx, sh.StopJobs)
	}
	if w.off(wire.FileTools) == nil {
		files.Handle(w.mux, w.workspace)
	}
	w.wireApp(ctx)
	writer := w.newWriter()
	b, err := w.wireBrowser(ctx, writer)
	if err != nil {
		return err
	}
	if w.display == nil {
		freeze.Handle(w.mux, filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "frozen"), b.Save)
	}
	r, opener := w.wireReading(ctx, b, writer)
	view := w.wireLive()
	b.Clicked = view.Cursor.Clicked
	w.wireTeaching(&scene.Stage{Desktop: w.desktop, Browser: b, Reader: r, Refs: writer.Refs}, opener, view)
	return nil
}
