package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Program is something to run in a computer. Only Command is needed.
type Program struct {
	Command []string
	// Dir is relative to /workspace.
	Dir string
	// Env holds NAME=VALUE pairs.
	Env  []string
	Root bool
	// Terminal gives the program a PTY of this size; all its output then goes to Stdout.
	Terminal *apitype.TerminalSize

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals carries names such as SIGINT.
	Signals <-chan string
	Resizes <-chan apitype.TerminalSize
}

// Exec runs a program and returns its exit code. It needs no lease. Ending ctx stops the program and its children.
func (m *Computer) Exec(ctx context.Context, p Program) (int, error) {
	ws, err := m.client.websocket(ctx, m.path+"/exec")
	if err != nil {
		return 0, err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	context.AfterFunc(ctx, func() { _ = ws.Close() })
	if err := ws.WriteJSON(wire.ExecRequest{Command: p.Command, Dir: p.Dir, Env: p.Env, Root: p.Root, Terminal: p.Terminal}); err != nil {
		return 0, lost(ctx, err)
	}
	in := &programInput{ws: ws, window: make(chan struct{}, wire.InputWindow)}
	go in.control(ctx, p)
	go func() {
		// A program must not take a part of its input for the whole.
		if err := in.copy(ctx, p); err != nil {
			end(err)
		}
	}()
	for {
		kind, data, err := ws.ReadMessage()
		if err != nil {
			return 0, lost(ctx, err)
		}
		if kind == websocket.BinaryMessage {
			w := p.Stdout
			if data[0] == apitype.Stderr {
				w = p.Stderr
			}
			if _, err := cmp.Or(w, io.Discard).Write(data[1:]); err != nil {
				return 0, err
			}
			continue
		}
		var event apitype.ProcessEvent
		switch err := json.Unmarshal(data, &event); {
		case err != nil:
			return 0, err
		case event.Error != nil:
			return 0, event.Error
		case event.ExitCode != nil:
			return *event.ExitCode, nil
		case event.Taken && len(in.window) > 0:
			<-in.window
		}
	}
}

type programInput struct {
	ws      *websocket.Conn
	writing sync.Mutex
	window  chan struct{}
}

// send leaves a failure for the reading side to report.
func (in *programInput) send(message wire.ProcessInput) {
	in.writing.Lock()
	defer in.writing.Unlock()
	if message.Data != nil {
		_ = in.ws.WriteMessage(websocket.BinaryMessage, message.Data)
	} else {
		_ = in.ws.WriteJSON(message)
	}
}

func (in *programInput) copy(ctx context.Context, p Program) (err error) {
	if p.Stdin == nil && p.Terminal != nil {
		return nil
	}
	for buffer := make([]byte, 64<<10); p.Stdin != nil && !errors.Is(err, io.EOF); {
		var n int
		if n, err = p.Stdin.Read(buffer); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if n == 0 {
			continue
		}
		select {
		case in.window <- struct{}{}:
			var message wire.ProcessInput
			message.Data = buffer[:n]
			in.send(message)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	in.send(wire.ProcessInput{End: true})
	return nil
}

func (in *programInput) control(ctx context.Context, p Program) {
	for {
		select {
		case name, open := <-p.Signals:
			if !open {
				p.Signals = nil
				continue
			}
			in.send(wire.ProcessInput{Signal: name})
		case size, open := <-p.Resizes:
			if !open {
				p.Resizes = nil
				continue
			}
			in.send(wire.ProcessInput{Resize: &size})
		case <-ctx.Done():
			return
		}
	}
}
