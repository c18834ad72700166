package tools

import (
	"bytes"
	"context"
	"image"
	_ "image/jpeg" // A guest's picture comes in either format.
	_ "image/png"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func filesList() *Tool {
	return define(Spec{
		Name: "files_list", Access: apitype.Read, Effect: Looks,
		Description: "List a folder in /workspace, sorted by name.",
	}, relay(wire.FilesList))
}

func filesRead() *Tool {
	return define(Spec{
		Name: "files_read", Access: apitype.Read, Effect: Looks,
		Description: "Read a file in /workspace. Text comes in pages (follow nextOffset); PNG, JPEG, GIF and WebP come as an image.",
	}, func(ctx context.Context, c *Call, request wire.ReadRequest) (Result, error) {
		content, err := ask(ctx, c, wire.FilesRead, request)
		if err != nil {
			return Result{}, err
		}
		if len(content.Data) == 0 {
			return Result{Value: content}, nil
		}
		config, format, err := image.DecodeConfig(bytes.NewReader(content.Data))
		if err != nil || len(content.Data) > limits.ImageBytes || max(config.Width, config.Height) > limits.ImageEdge {
			return Result{}, fault.New(fault.Internal, "the computer sent an image that is damaged or too large").Try("Run `computer-mcp restart`.")
		}
		return Result{Value: content, Images: []Image{{MimeType: "image/" + format, Data: content.Data}}}, nil
	})
}

func filesWrite() *Tool {
	return define(Spec{
		Name: "files_write", Access: apitype.Work, Effect: Acts,
		Description: "Create, replace or append to a file in /workspace, making its folders.",
	}, relay(wire.FilesWrite))
}
