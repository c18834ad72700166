// Package worker is the process that serves every tool inside the guest, as the desktop user.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"sync"

	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/recorder"
	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

var errDisplayEnded = errors.New("the X server has ended")

// Run serves the links that arrive on listener, for the display $DISPLAY, which must be up.
// It returns nil once ctx has ended, and an error if the display does: nothing here outlives the X server.
func Run(ctx context.Context, listener net.Listener, extras ...Extra) error {
	defer listener.Close()
	x, err := x11.Dial("")
	if err != nil {
		return err
	}
	defer x.Close()
	d, err := desktop.Open(x)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &worker{mux: link.NewMux(), desktop: d, home: os.Getenv("HOME"), workspace: wire.Workspace, logs: logs.Default}
	if err := w.wire(ctx); err != nil {
		return err
	}
	for _, extra := range extras {
		if err := extra(ctx, w.mux); err != nil {
			return err
		}
	}
	go func() {
		select {
		case <-x.Done():
			stop(errDisplayEnded)
		case <-ctx.Done():
		}
		_ = listener.Close()
	}()
	err = w.accept(ctx, listener)
	stop(nil)
	w.running.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, errDisplayEnded) {
		return cause
	}
	return err
}

type worker struct {
	mux     *link.Mux
	desktop *desktop.Desktop
	// home is where the worker keeps its own state.
	home, workspace string
	logs            logs.Dir
	// display is set on the owner's own desktop.
	display  *wire.DisplaySettings
	recorder *recorder.Recorder
	// running is what Run waits for before it returns.
	running sync.WaitGroup
}

// atExit runs fn once ctx has ended, and makes Run wait for it.
func (w *worker) atExit(ctx context.Context, fn func()) {
	w.running.Go(func() {
		<-ctx.Done()
		fn()
	})
}

// accept serves one link at a time. A new one means that the host has lost the old, whose calls are cancelled.
func (w *worker) accept(ctx context.Context, listener net.Listener) error {
	endLink := func() {}
	for {
		conn, err := listener.Accept()
		endLink()
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The listener was closed in order to stop.
		}
		if err != nil {
			return fmt.Errorf("accept a link: %w", err)
		}
		linkCtx, cancel := context.WithCancel(ctx)
		released := make(chan struct{})
		endLink = func() {
			cancel()
			<-released
		}
		w.atExit(linkCtx, func() {
			defer close(released)
			if err := w.desktop.Release(); err != nil && ctx.Err() == nil {
				log.Printf("release held keys: %v", err)
			}
		})
		w.running.Go(func() {
			defer cancel()
			if err := w.mux.Serve(linkCtx, conn); err != nil && linkCtx.Err() == nil {
				log.Printf("serve a link: %v", err)
			}
		})
	}
}
