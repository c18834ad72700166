package tools

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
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
		size := wire.Size{Width: content.Width, Height: content.Height}
		images, err := new(shown).show(wire.Image{Blob: content.Blob, Size: size, Type: content.MimeType})
		return Result{Value: content, Images: images}, err
	})
}

func filesWrite() *Tool {
	return define(Spec{
		Name: "files_write", Access: apitype.Work, Effect: Acts,
		Description: "Create, replace or append to a file in /workspace, making its folders.",
	}, relay(wire.FilesWrite))
}
