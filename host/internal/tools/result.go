package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Result is a tool's answer. A tool that fails midway returns one beside its error:
// the value's members then join the error's, and the images follow.
type Result struct {
	// Value is an outline if it is a string, and is otherwise sent as a JSON object.
	Value  any
	Images []Image
}

// Image is a picture in a result. The tool checks one that comes from a guest.
type Image struct {
	MimeType string
	Data     []byte
}

// Render gives a result, or a failure, the form that clients receive.
func Render(r Result, failure error) apitype.ToolResult {
	text, err := r.text(failure)
	if err != nil {
		return Render(Result{}, errors.Join(failure, err))
	}
	out := apitype.ToolResult{Content: []apitype.Content{{Type: "text", Text: text}}, IsError: failure != nil}
	for _, image := range r.Images {
		out.Content = append(out.Content, apitype.Content{Type: "image", MimeType: image.MimeType, Data: image.Data})
	}
	return out
}

func (r Result) text(failure error) (text string, err error) {
	text, outline := r.Value.(string)
	switch {
	case failure != nil && (outline || r.Value == nil):
		return marshal(fault.From(failure))
	case failure != nil:
		text, err = merge(r.Value, fault.From(failure))
	case !outline:
		text, err = marshal(r.Value)
	}
	if len(text) > limits.ToolTextBytes {
		return "", fault.New(fault.TooLarge, "the call ran, but its answer of %d bytes is over the limit of %d", len(text), limits.ToolTextBytes).Try("Ask for less at a time.")
	}
	return text, err
}

// merge makes one JSON object of several.
func merge(objects ...any) (string, error) {
	all := map[string]json.RawMessage{}
	for _, object := range objects {
		text, err := marshal(object)
		if err != nil {
			return "", err
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &members); err != nil {
			return "", err
		}
		maps.Copy(all, members)
	}
	return marshal(all)
}

// marshal leaves <, > and & as they are, which costs a model fewer tokens.
func marshal(v any) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return string(bytes.TrimSuffix(out.Bytes(), []byte("\n"))), err
}
