// Package bridge carries tool calls from a `computer-mcp mcp` process to the daemon, over one link
// whose life is the holder's: when the process goes, so does its lease.
package bridge

import (
	"context"
	"net/http"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Path is the daemon's route for bridges.
const Path = "/v1/bridge"

const (
	ping link.Method[link.None, link.None] = "ping"
	call link.Method[request, reply]       = "call"
)

// request has the arguments as its blob.
type request struct {
	Tool string `json:"tool"`
	link.Blob
}

// reply has the text and the images, one after another, as its blob, so that neither is encoded on the way.
type reply struct {
	IsError bool    `json:"isError"`
	Blocks  []block `json:"blocks"`
	link.Blob
}

type block struct {
	MimeType string `json:"mimeType,omitempty"`
	Bytes    int    `json:"bytes"`
}

func pack(result apitype.ToolResult) reply {
	r := reply{IsError: result.IsError}
	for _, c := range result.Content {
		r.Blocks = append(r.Blocks, block{MimeType: c.MimeType, Bytes: len(c.Text) + len(c.Data)})
		r.Data = append(append(r.Data, c.Text...), c.Data...)
	}
	return r
}

func (r reply) unpack() apitype.ToolResult {
	result, rest := apitype.ToolResult{IsError: r.IsError}, r.Data
	for _, b := range r.Blocks {
		c := apitype.Content{Type: "image", MimeType: b.MimeType, Data: rest[:b.Bytes]}
		if b.MimeType == "" {
			c = apitype.Content{Type: "text", Text: string(c.Data)}
		}
		result.Content, rest = append(result.Content, c), rest[b.Bytes:]
	}
	return result
}

// Serve answers one bridge until it leaves.
func Serve(w http.ResponseWriter, r *http.Request, run func(ctx context.Context, tool string, arguments []byte) apitype.ToolResult) error {
	mux := link.NewMux()
	ping.Handle(mux, func(context.Context, link.None) (link.None, error) { return link.None{}, nil })
	call.Handle(mux, func(ctx context.Context, in request) (reply, error) { return pack(run(ctx, in.Tool, in.Data)), nil })
	return mux.Upgrade(w, r)
}
