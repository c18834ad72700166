package clipboard

import (
	"context"
	"slices"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Contents is a clipboard in each of its formats. An empty clipboard has none.
type Contents map[xproto.Atom]string

// Save copies the clipboard. A password manager's entry counts as empty: a copy would outlast its timer.
func (c *Clipboard) Save(ctx context.Context) (Contents, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	list, _, err := c.convert(ctx, c.x.Atom("TARGETS"))
	if err != nil {
		return nil, err
	}
	var names []string
	for ; len(list) >= 4; list = list[4:] {
		if reply, _ := xproto.GetAtomName(c.x.Conn, xproto.Atom(xgb.Get32(list))).Reply(); reply != nil {
			names = append(names, reply.Name)
		}
	}
	saved, size := Contents{}, 0
	if slices.Contains(names, "x-kde-passwordManagerHint") {
		return saved, nil
	}
	for _, name := range names {
		// The other targets are requests, such as DELETE. A picture is encoded anew for each of a dozen formats.
		data := strings.Contains(name, "/") || name == "UTF8_STRING" || name == "STRING"
		if !data || strings.HasPrefix(name, "image/") && name != "image/png" && slices.Contains(names, "image/png") {
			continue
		}
		value, ok, err := c.convert(ctx, c.x.Atom(name))
		if size += len(value); err != nil {
			return nil, err
		}
		if size > limits.KeptClipboardBytes {
			return nil, errTooLarge()
		}
		if ok {
			saved[c.x.Atom(name)] = string(value)
		}
	}
	return saved, nil
}

// Restore makes the contents the clipboard again. This process answers for them until lost is closed.
func (c *Clipboard) Restore(saved Contents) (lost <-chan struct{}, err error) {
	gone, selection := make(chan struct{}), c.x.Atom("CLIPBOARD")
	if len(saved) == 0 {
		close(gone)
		xproto.SetSelectionOwner(c.x.Conn, xproto.WindowNone, selection, xproto.TimeCurrentTime)
		return gone, c.x.Flush()
	}
	id, err := xproto.NewWindowId(c.x.Conn)
	if err != nil {
		return nil, x11.Failed(err)
	}
	xproto.CreateWindow(c.x.Conn, 0, id, c.x.Root, -1, -1, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	cleared := make(chan struct{}, 1)
	stop := c.x.Listen(func(event xgb.Event) {
		if request, ok := event.(xproto.SelectionRequestEvent); ok && request.Owner == id {
			go c.offer(request, saved)
		}
		if notice, ok := event.(xproto.SelectionClearEvent); ok && notice.Owner == id && len(cleared) == 0 {
			cleared <- struct{}{}
		}
	})
	go func() {
		<-cleared
		stop()
		xproto.DestroyWindow(c.x.Conn, id)
		close(gone)
	}()
	xproto.SetSelectionOwner(c.x.Conn, id, selection, xproto.TimeCurrentTime)
	return gone, c.x.Flush()
}

func (c *Clipboard) offer(request xproto.SelectionRequestEvent, saved Contents) {
	property := request.Property
	if value, ok := saved[request.Target]; ok {
		c.store(request, request.Target, value)
	} else if request.Target == c.x.Atom("TARGETS") {
		targets := []uint32{uint32(request.Target)}
		for target := range saved {
			targets = append(targets, uint32(target))
		}
		c.x.SetWords(request.Requestor, property, xproto.AtomAtom, targets...)
	} else {
		property = xproto.AtomNone
	}
	c.notify(request, property)
}

// notify tells the requestor where its answer is.
func (c *Clipboard) notify(request xproto.SelectionRequestEvent, property xproto.Atom) {
	reply := xproto.SelectionNotifyEvent{Time: request.Time, Requestor: request.Requestor, Selection: request.Selection, Target: request.Target, Property: property}
	xproto.SendEvent(c.x.Conn, false, request.Requestor, xproto.EventMaskNoEvent, string(reply.Bytes()))
}
