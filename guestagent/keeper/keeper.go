// Package keeper gives the owner's keymap, keys and clipboard back as they were found. It is a process of its own,
// so that it does so for an agent that was killed too. X stores no clipboard, so a keeper that has
// put one back stays, with nothing but its connection to X, until something else is copied.
package keeper

import (
	"context"
	"errors"
	"io"
	"log"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/clipboard"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/x11"
)

// Role is the agent's argument as a keeper.
const Role = "display-keeper"

// The agent sends one of these bytes, and the keeper answers with whether it has a copy of the owner's clipboard.
const (
	beginAction byte = iota
	endAction
	endTurn
)

// saveTime is how long the program that owns the clipboard may delay an action.
const saveTime = 3 * time.Second

type keeper struct {
	x         *x11.Conn
	clipboard *clipboard.Clipboard
	// copied is set when anything takes the clipboard. During an action that is the agent's doing, and otherwise the owner's.
	copied atomic.Bool
	// saved is the owner's clipboard, or nil if it could not be read; stale, that it is yet to be.
	saved            clipboard.Contents
	stale, displaced bool
	// restoreLocks is set during an action.
	restoreLocks func()
	inTurn       bool
	lost         <-chan struct{}
}

// Run follows an agent until its requests end.
func Run(requests io.Reader, answers io.Writer) error {
	x, err := x11.Dial("")
	if err != nil {
		return err
	}
	defer x.Close()
	k := &keeper{x: x, stale: true}
	if k.clipboard, err = clipboard.Open(x); err != nil {
		return err
	}
	xfixes.SelectSelectionInput(x.Conn, x.Root, x.Atom("CLIPBOARD"), xfixes.SelectionEventMaskSetSelectionOwner)
	x.Listen(func(event xgb.Event) {
		if _, ok := event.(xfixes.SelectionNotifyEvent); ok {
			k.copied.Store(true)
		}
	})
	for request := []byte{0}; ; {
		if _, err := io.ReadFull(requests, request); err != nil {
			break
		}
		if err := map[byte]func() error{beginAction: k.begin, endAction: k.end, endTurn: k.giveBack}[request[0]](); err != nil {
			log.Printf("keep the owner's clipboard and keymap: %v", err)
		}
		if request[0] = 0; k.saved != nil {
			request[0] = 1
		}
		_, _ = answers.Write(request) // If the agent has gone, the next read says so.
	}
	return k.leave()
}

// leave cleans up after an agent that may have died in the middle of a key press.
func (k *keeper) leave() (err error) {
	if k.inTurn {
		_, err = input.Open(k.x) // It releases what is held.
	}
	if k.restoreLocks != nil {
		k.restoreLocks()
		err = errors.Join(err, k.end())
	}
	if err = errors.Join(err, k.giveBack()); k.lost != nil {
		select {
		case <-k.lost:
		case <-k.x.Done():
		}
	}
	return err
}

// changed reports whether the clipboard was taken since it last asked. An event sent to itself queues behind those that tell.
func (k *keeper) changed() bool {
	const mark = "_COMPUTER_KEEPER"
	kind, arrived := k.x.Atom(mark), make(chan struct{}, 1)
	defer k.x.Listen(func(event xgb.Event) {
		if m, ok := event.(xproto.ClientMessageEvent); ok && m.Type == kind && len(arrived) == 0 {
			arrived <- struct{}{}
		}
	})()
	k.x.Tell(k.clipboard.Window(), xproto.EventMaskNoEvent, k.x.Root, mark, [5]uint32{})
	select {
	case <-arrived:
	case <-k.x.Done():
	}
	return k.copied.Swap(false)
}

func (k *keeper) noteOwnersCopy() {
	if k.changed() {
		k.saved, k.stale, k.displaced = nil, true, false
	}
}

func (k *keeper) begin() (err error) {
	k.inTurn = true
	k.restoreLocks, err = input.NoteLocks(k.x)
	if k.noteOwnersCopy(); !k.stale || err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), saveTime)
	defer cancel()
	k.stale = false
	k.saved, err = k.clipboard.Save(ctx)
	return err
}

func (k *keeper) end() error {
	k.restoreLocks, k.displaced = nil, k.changed() || k.displaced
	return nil
}

func (k *keeper) giveBack() (err error) {
	if k.noteOwnersCopy(); k.displaced && k.saved != nil {
		k.lost, err = k.clipboard.Restore(k.saved)
		k.changed()
	}
	k.saved, k.stale, k.displaced, k.inTurn = nil, true, false, false
	return errors.Join(err, input.ReturnKeys(k.x))
}
