package apitype

import (
	"encoding/json"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Error is the body of every failed request, and the text of every failed tool call.
type Error = fault.Error

// ToolResult is a tool's answer in the form that MCP gives it.
type ToolResult struct {
	Content []Content `json:"content"`
	IsError bool      `json:"isError,omitempty"`
}

// Content is one block of a ToolResult. The first is always text.
type Content struct {
	Type     string `json:"type" enum:"text,image"`
	Text     string `json:"text,omitempty"`
	MimeType string `json:"mimeType,omitempty"`
	Data     []byte `json:"data,omitempty"`
}

// Err returns the failure that r reports, or nil.
func (r ToolResult) Err() error {
	if !r.IsError {
		return nil
	}
	failure := new(Error)
	if err := json.Unmarshal([]byte(r.Content[0].Text), failure); err != nil {
		return err
	}
	return failure
}

// Activity is one row of the audit log.
type Activity struct {
	ID           int64           `json:"id"`
	At           time.Time       `json:"at"`
	ComputerID   string          `json:"computerId"`
	Actor        string          `json:"actor" doc:"The connection's label, or owner"`
	ConnectionID string          `json:"connectionId,omitempty"`
	Tool         string          `json:"tool" doc:"A tool, or one of the owner's operations"`
	Detail       json.RawMessage `json:"detail" doc:"The arguments, with typed text and contents given only as lengths"`
	Acting       bool            `json:"acting"`
	Outcome      string          `json:"outcome" doc:"running, ok, or an error code"`
	Milliseconds float64         `json:"ms"`
}
