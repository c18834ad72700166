package keeper

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Client is the agent's end of its keeper.
type Client struct {
	// Ended is closed if the keeper ends, and nothing would be given back.
	Ended <-chan struct{}

	mu       sync.Mutex
	requests io.Writer
	answers  io.Reader
}

// Start runs a keeper, which follows this process until it ends.
func Start() (c *Client, err error) {
	ended := make(chan struct{})
	c = &Client{Ended: ended}
	cmd := exec.Command("/proc/self/exe", Role)
	cmd.Args[0], cmd.Dir, cmd.Stderr, cmd.SysProcAttr = os.Args[0], "/", os.Stderr, &syscall.SysProcAttr{Setsid: true}
	if c.requests, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if c.answers, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(ended)
		_ = cmd.Wait() // It logs its own failure.
	}()
	// An agent that was killed along with its keeper has left its keys borrowed.
	return c, c.EndTurn()
}

func (c *Client) ask(request byte) (saved bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	message := []byte{request}
	if _, err = c.requests.Write(message); err == nil {
		_, err = io.ReadFull(c.answers, message)
	}
	if err != nil {
		return false, fault.New(fault.Unavailable, "the process that keeps the owner's clipboard has ended").Try("Try again: the next call starts another.")
	}
	return message[0] == 1, nil
}

// BeginAction reports whether the owner's clipboard can be put back, should the action replace it.
func (c *Client) BeginAction() (saved bool, err error) { return c.ask(beginAction) }

// EndAction says that what is copied from now on is the owner's.
func (c *Client) EndAction() { _, _ = c.ask(endAction) }

// EndTurn puts back the clipboard and the keymap.
func (c *Client) EndTurn() error {
	_, err := c.ask(endTurn)
	return err
}
