package worker

import (
	"context"

	"github.com/computer-mcp/computer-mcp/guestagent/files"
	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/shell"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// wire gives each capability its methods. They last until ctx ends, across links;
// one that must clean up then registers with atExit.
func (w *worker) wire(ctx context.Context) error {
	wire.Hello.Handle(w.mux, w.hello)
	w.desktop.Serve(w.mux)
	shell.New(wire.Workspace, logs.Default).Handle(w.mux)
	files.Handle(w.mux, wire.Workspace)
	writer := w.newWriter()
	b, err := w.wireBrowser(ctx, writer)
	if err != nil {
		return err
	}
	w.wireReading(ctx, b, writer)
	b.Clicked = w.wireLive().Cursor.Clicked
	return nil
}
