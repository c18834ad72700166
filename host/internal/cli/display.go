package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

func displayFlags(flags *pflag.FlagSet, change *apitype.Change) {
	flags.Func("display", "with --runtime display: the X11 `display` (at first $DISPLAY)", func(text string) error { change.Display = &text; return nil })
	flags.StringArrayVar(&change.Tools, "tools", nil, "with --runtime display: turn on a `group` of tools: terminal, files or browser")
	flags.StringArrayVar(&change.Guard, "guard", nil, "with --runtime display: send no keys or clicks to these `windows`: a class, a program or title:TEXT")
	flags.StringArrayVar(&change.Unguard, "unguard", nil, "take `windows` off the list of --guard")
	flags.StringArrayVar(&change.Block, "block", nil, "with --runtime display: send no input at all while these `windows` have the keyboard")
	flags.StringArrayVar(&change.Unblock, "unblock", nil, "take `windows` off the list of --block")
}

func displayRows(w io.Writer, c apitype.Computer) {
	d := c.Display
	row(w, "  Desktop", "your own, on "+d.Name+", "+screenWord(c))
	row(w, "  Extra tools", cmp.Or(strings.Join(d.Tools, ", "), "none (--tools turns on terminal, files or browser)"))
	row(w, "  Guarded", fmt.Sprintf("%d kinds of window get no keys or clicks, and %d stop all input (--json lists them)", len(d.Guarded), len(d.Blocked)))
	row(w, "  To stop agents", "push the pointer into a corner of the screen")
}

// screenWord has no size for the owner's desktop until its agent has seen it.
func screenWord(c apitype.Computer) string {
	if c.Screen.Width == 0 {
		return "all monitors"
	}
	return fmt.Sprintf("%dx%d", c.Screen.Width, c.Screen.Height)
}
