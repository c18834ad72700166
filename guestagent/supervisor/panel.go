package supervisor

import (
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
)

// awaitPanel waits until the window manager shows its first window, so that the first screenshot is of a finished desktop.
// The desktop works without a panel, so the wait is short.
func awaitPanel() {
	x, err := x11.Dial(display)
	if err != nil {
		return
	}
	defer x.Close()
	for deadline := time.Now().Add(2 * time.Second); x.Property(x.Root, "_NET_CLIENT_LIST").Word() == 0 && time.Now().Before(deadline); {
		// openbox leaves a window that came during its start unmanaged until the next event, so it gets one.
		xproto.ChangeProperty(x.Conn, xproto.PropModeReplace, x.Root, x.Atom("_COMPUTER_WAKE"), xproto.AtomString, 8, 0, nil)
		time.Sleep(3 * time.Millisecond)
	}
}
