package screen

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"github.com/kbinani/screenshot"
	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
)

// source reads whole rows of the screen as BGRX. The bytes are good until its next call.
type source func(top, bottom int) ([]byte, error)

func openSource(x *x11.Conn, root *xproto.ScreenInfo) (source, error) {
	width, height := int(root.WidthInPixels), int(root.HeightInPixels)
	if shm.Init(x.Conn) != nil || root.RootDepth != 24 {
		return copyingSource(width), nil
	}
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, 4*width*height, unix.IPC_CREAT|0o600)
	if err != nil {
		return nil, fmt.Errorf("make shared memory for the screen: %w", err)
	}
	// Marked as removed, the segment lasts only as long as the processes that have it attached.
	defer unix.SysvShmCtl(id, unix.IPC_RMID, nil) //nolint:errcheck // It cannot fail for the segment's creator.
	memory, err := unix.SysvShmAttach(id, 0, unix.SHM_RDONLY)
	if err != nil {
		return nil, fmt.Errorf("attach shared memory for the screen: %w", err)
	}
	segment, err := shm.NewSegId(x.Conn)
	if err == nil {
		err = shm.AttachChecked(x.Conn, segment, uint32(id), false).Check()
	}
	if err != nil {
		return nil, fmt.Errorf("share memory with the X server: %w", err)
	}
	return func(top, bottom int) ([]byte, error) {
		_, err := shm.GetImage(x.Conn, xproto.Drawable(x.Root), 0, int16(top), uint16(width), uint16(bottom-top),
			^uint32(0), xproto.ImageFormatZPixmap, segment, 0).Reply()
		if err != nil {
			return nil, x11.Failed(err)
		}
		return memory[:4*width*(bottom-top)], nil
	}, nil
}

// copyingSource serves a $DISPLAY that shares no memory.
func copyingSource(width int) source {
	return func(top, bottom int) ([]byte, error) {
		picture, err := screenshot.Capture(0, top, width, bottom-top)
		if err != nil {
			return nil, x11.Failed(err)
		}
		swapRedBlue(picture.Pix, picture.Pix)
		return picture.Pix, nil
	}
}

// swapRedBlue turns BGRX into opaque RGBA, or RGBA into BGRX.
func swapRedBlue(to, from []byte) {
	for ; len(from) >= 4 && len(to) >= 4; to, from = to[4:], from[4:] {
		binary.LittleEndian.PutUint32(to, bits.ReverseBytes32(binary.LittleEndian.Uint32(from))>>8|0xff<<24)
	}
}
