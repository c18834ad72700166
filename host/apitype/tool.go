package apitype

import (
	"encoding/json"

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
