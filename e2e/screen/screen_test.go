package screen

import "testing"

// TestScreen shares one page in the computer's browser, which takes a while to start.
func TestScreen(t *testing.T) {
	d := openDesk(t)
	d.run("both modes show the right pixels", bothModes)
	d.run("video falls back to lossless", fallsBack)
	d.run("a slow link gets video while the screen moves", slowLink)
	d.run("a hidden tab costs nothing and a dropped one reconnects", hiddenAndDropped)
	d.run("a stalled viewer delays nobody", stalledViewer)
	d.run("the cursor and the agent's clicks show", marks)
	d.run("takeover stops a batch", takeover)
	d.run("a viewer without control sends nothing", viewOnly)
	d.run("no modifier stays stuck", stuckModifier)
	d.run("any layout, dead keys and input methods type exactly", layouts)
	d.run("the clipboard crosses both ways on a gesture", clipboard)
	d.run("pointer, wheel and touch", pointer)
	d.run("a recording plays with the right timing", recordingPlays)
}
