package worker

import (
	"github.com/computer-mcp/computer-mcp/guestagent/cursor"
	"github.com/computer-mcp/computer-mcp/guestagent/live"
	"github.com/computer-mcp/computer-mcp/guestagent/video"
)

// wireLive serves the owner's view of the desktop, and its video.
func (w *worker) wireLive() *live.View {
	view := &live.View{Desktop: w.desktop, Cursor: cursor.Track(w.desktop.X)}
	view.Serve(w.mux)
	video.Serve(w.mux, w.desktop.Screen, view.Cursor)
	return view
}
