package worker

import (
	"github.com/computer-mcp/computer-mcp/guestagent/application"
	"github.com/computer-mcp/computer-mcp/guestagent/live"
	"github.com/computer-mcp/computer-mcp/guestagent/recorder"
	"github.com/computer-mcp/computer-mcp/guestagent/replay"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// wireTeaching shows every kind of input to the recorder, and serves replay.
func (w *worker) wireTeaching(stage *scene.Stage, opener *application.Opener, view *live.View) {
	w.recorder = recorder.New(stage)
	w.recorder.Serve(w.mux)
	opener.Observe, view.Observers = w.recorder.Open, append(view.Observers, w.recorder.Event)
	(&replay.Player{Stage: stage, Opener: opener, Repeats: w.recorder.Repeats, Workspace: w.workspace, NoFiles: w.off(wire.FileTools)}).Serve(w.mux)
}
