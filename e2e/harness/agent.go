package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	_ "image/jpeg" // Screenshots come in both formats.
	_ "image/png"
	"os"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Connection is a grant made by `connection create`.
type Connection struct{ ConnectionID, File, Config string }

// Grant creates a connection with work or read access.
func (m *Computer) Grant(t testing.TB, access string) Connection {
	t.Helper()
	var c Connection
	m.JSON(t, &c, "connection", "create", access+"-agent", "--access", access)
	return c
}

// Token reads the connection's token from its file.
func (c Connection) Token(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(c.File)
	must(t, err)
	var file struct{ Token string }
	must(t, json.Unmarshal(text, &file))
	return file.Token
}

// Agent is the official MCP client, connected to a computer.
type Agent struct {
	Connection
	Session *mcp.ClientSession
}

// Agent connects a client with a new work grant. It leaves, freeing its lease, when the test ends.
func (m *Computer) Agent(t testing.TB) *Agent {
	t.Helper()
	return m.Grant(t, "work").Connect(t)
}

// Bridge prepares the command that the printed configuration names, with the empty environment that a client may give it.
func (c Connection) Bridge(t testing.TB) *exec.Cmd {
	t.Helper()
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	must(t, json.Unmarshal([]byte(c.Config), &config))
	for _, server := range config.MCPServers {
		cmd := exec.Command(server.Command, server.Args...)
		cmd.Env, cmd.Stderr = []string{"HOME=" + os.Getenv("HOME")}, os.Stderr
		return cmd
	}
	t.Fatalf("no server in %s", c.Config)
	return nil
}

// Connect starts one more bridge on the connection.
func (c Connection) Connect(t testing.TB) *Agent {
	t.Helper()
	return c.ConnectOver(t, &mcp.CommandTransport{Command: c.Bridge(t)})
}

// ConnectOver is Connect by any transport.
func (c Connection) ConnectOver(t testing.TB, transport mcp.Transport) *Agent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(context.Background(), transport, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return &Agent{Connection: c, Session: session}
}

// Args are a tool's arguments.
type Args = map[string]any

// Result is a tool's answer.
type Result struct {
	Text string
	// Image is the first image, still encoded, or nil.
	Image []byte
	// Failure is set if the result is an error.
	Failure
	Raw *mcp.CallToolResult
}

// Try calls a tool, and may be used off the test's goroutine. Its error is the protocol's, not the tool's.
func (a *Agent) Try(ctx context.Context, tool string, args Args) (Result, error) {
	raw, err := a.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return Result{}, err
	}
	r := Result{Raw: raw, Text: raw.Content[0].(*mcp.TextContent).Text}
	if len(raw.Content) > 1 {
		r.Image = raw.Content[1].(*mcp.ImageContent).Data
	}
	if raw.IsError {
		err = json.Unmarshal([]byte(r.Text), &r.Failure)
	}
	return r, err
}

// Call calls a tool, which may fail.
func (a *Agent) Call(t testing.TB, tool string, args Args) Result {
	t.Helper()
	r, err := a.Try(context.Background(), tool, args)
	must(t, err)
	return r
}

// Must calls a tool that has to succeed.
func (a *Agent) Must(t testing.TB, tool string, args Args) Result {
	t.Helper()
	r := a.Call(t, tool, args)
	if r.Raw.IsError {
		t.Fatalf("%s %.300v failed: %s", tool, args, r.Text)
	}
	return r
}

// Refused calls a tool that has to fail with the code, a message and a hint.
func (a *Agent) Refused(t testing.TB, code, tool string, args Args) Result {
	t.Helper()
	r := a.Call(t, tool, args)
	if r.Error != code || r.Message == "" || r.Hint == "" {
		t.Fatalf("%s %.300v: want %s with a message and a hint, got %.2000s", tool, args, code, r.Text)
	}
	return r
}

// Decode reads the result's text as JSON.
func (r Result) Decode(t testing.TB, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Text), into); err != nil {
		t.Fatalf("%v in %.2000s", err, r.Text)
	}
}

// Picture decodes the result's image.
func (r Result) Picture(t testing.TB) image.Image {
	t.Helper()
	picture, _, err := image.Decode(bytes.NewReader(r.Image))
	if err != nil {
		t.Fatalf("no image (%v) beside %.2000s", err, r.Text)
	}
	return picture
}
