package selfcheck

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/x11"
)

// probeWindow makes an unmapped window of one pixel in the screen's corner. The caller destroys it.
func probeWindow(x *x11.Conn, mask uint32, values ...uint32) (xproto.Window, error) {
	id, err := xproto.NewWindowId(x.Conn)
	if err != nil {
		return 0, err
	}
	const asParent = 0
	return id, xproto.CreateWindowChecked(x.Conn, asParent, id, x.Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOutput, asParent, mask, values).Check()
}

// tryCapture shows one pixel of a random colour, which only a fresh capture can know.
func (c *Checker) tryCapture(context.Context) (string, error) {
	x, colour := c.Desktop.X, rand.Uint32N(1<<24)
	id, err := probeWindow(x, xproto.CwBackPixel|xproto.CwOverrideRedirect, colour, 1)
	if err != nil {
		return "", err
	}
	defer xproto.DestroyWindow(x.Conn, id)
	if err := xproto.MapWindowChecked(x.Conn, id).Check(); err != nil {
		return "", err
	}
	frame, err := c.Desktop.Screen.Capture()
	if err != nil {
		return "", err
	}
	p := frame.RGBA(image.Rect(0, 0, 1, 1)).Pix
	if seen := uint32(p[0])<<16 | uint32(p[1])<<8 | uint32(p[2]); seen != colour {
		return "", fmt.Errorf("a pixel drawn as #%06x was captured as #%06x", colour, seen)
	}
	if _, err := c.Desktop.Screen.Shot(frame); err != nil {
		return "", err
	}
	return "drew a pixel and found it in a new screenshot", nil
}

// tryInput moves the pointer one pixel and back, and taps Shift, which types nothing.
func (c *Checker) tryInput(ctx context.Context) (string, error) {
	device := c.Desktop.Input
	home, err := device.Pointer()
	if err != nil {
		return "", err
	}
	aside := home
	aside.X = max(home.X-1, 1-home.X)
	device.Move(aside)
	at, err := device.Pointer()
	device.Move(home)
	if err != nil {
		return "", err
	}
	if at != aside {
		return "", fmt.Errorf("the pointer was sent to %d,%d and is at %d,%d", aside.X, aside.Y, at.X, at.Y)
	}
	const held = xproto.KeyButMaskShift | xproto.KeyButMaskControl | xproto.KeyButMaskMod1 | xproto.KeyButMaskMod4
	if c.modifiers()&held != 0 { // No action leaves one down.
		return "", errors.New("a modifier key is stuck down")
	}
	shift, err := input.ParseModifiers([]string{"shift"})
	if err != nil {
		return "", err
	}
	release, err := device.Hold(ctx, shift)
	if err != nil {
		return "", err
	}
	down := c.modifiers()
	release()
	if down&xproto.KeyButMaskShift == 0 || c.modifiers()&held != 0 {
		return "", errors.New("the X server did not see Shift go down and up")
	}
	return "moved the pointer by a pixel and back, and tapped Shift", nil
}

func (c *Checker) modifiers() uint16 {
	if reply, _ := xproto.QueryPointer(c.Desktop.X.Conn, c.Desktop.X.Root).Reply(); reply != nil {
		return reply.Mask
	}
	return 0
}

func (c *Checker) releaseInput(context.Context) (string, error) {
	// Opening the device afresh also releases what another program pressed.
	_, err := input.Open(c.Desktop.X)
	return "released every key and button", errors.Join(err, c.Desktop.Release())
}

// tryWindowManager asks how it would frame a window that is never shown.
func (c *Checker) tryWindowManager(ctx context.Context) (string, error) {
	x := c.Desktop.X
	id, err := probeWindow(x, 0)
	if err != nil {
		return "", err
	}
	defer xproto.DestroyWindow(x.Conn, id)
	for {
		// A manager that is still starting misses the question, so it is repeated.
		x.Tell(x.Root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, id, "_NET_REQUEST_FRAME_EXTENTS", [5]uint32{})
		if err := input.Pause(ctx, 20*time.Millisecond); err != nil {
			return "", err
		}
		if len(x.Property(id, "_NET_FRAME_EXTENTS").Words()) > 0 {
			return "the window manager answered a request", nil
		}
	}
}
