package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// closingGrace is how long calls may still finish after the client has closed its end.
const closingGrace = 2 * time.Second

// Stdio serves one client until it closes in. It has a loop of its own, not the library's, for two reasons:
// calls that act must start in the order of their arrival, and an image must be encoded only once.
func Stdio(ctx context.Context, in io.Reader, out io.Writer, offer tools.Offer, call CallFunc) error {
	// A slot stands for an image in a reply until the reply is written. No guest can guess it.
	slot := rand.Text()
	s := newServer(
		func(context.Context) tools.Offer { return offer },
		func(ctx context.Context, tool string, arguments []byte) apitype.ToolResult {
			ctx, cancel := context.WithTimeout(ctx, limits.Call)
			defer cancel()
			select {
			case <-requestOf(ctx).after:
				return call(ctx, tool, arguments)
			case <-ctx.Done():
				return tools.Render(tools.Result{}, fault.New(fault.Timeout, "this call was not run, because earlier ones had not finished").Try("Send it again."))
			}
		},
		func(ctx context.Context, image []byte) string {
			r := requestOf(ctx)
			r.images = append(r.images, image)
			return slot
		})
	ctx, cancel := context.WithCancel(s.WithContext(ctx, server.NewInProcessSession("stdio", nil)))
	defer cancel()
	replies := &replyWriter{out: out, slot: []byte(slot)}
	order := newOrder()
	var running sync.WaitGroup
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, limits.MessageBytes)
	for lines.Scan() {
		line := bytes.Clone(bytes.TrimSpace(lines.Bytes()))
		if len(line) == 0 {
			continue
		}
		r := order.admit(line)
		serve := func() {
			defer r.done()
			if reply := s.HandleMessage(context.WithValue(ctx, requestKey{}, r), line); reply != nil && replies.write(reply, r.images) != nil {
				cancel()
			}
		}
		if r.isCall {
			running.Go(serve)
		} else {
			serve()
		}
	}
	defer time.AfterFunc(closingGrace, cancel).Stop()
	running.Wait()
	return lines.Err()
}

type replyWriter struct {
	slot []byte

	mu     sync.Mutex
	out    io.Writer
	buffer []byte
}

// write sends a reply with its images in the slots. Passing them through the JSON encoder would scan them four times.
func (w *replyWriter) write(reply any, images [][]byte) error {
	text, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.buffer = w.buffer[:0]
	for _, image := range images {
		before, after, found := bytes.Cut(text, w.slot)
		if found {
			w.buffer, text = base64.StdEncoding.AppendEncode(append(w.buffer, before...), image), after
		}
	}
	w.buffer = append(append(w.buffer, text...), '\n')
	_, err = w.out.Write(w.buffer)
	return err
}
