package tools

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func desktopRead() *Tool {
	return define(Spec{
		Name: "desktop_read", Access: apitype.Read, Effect: Looks,
		Description: "Read the screen, or one window, as text: an element a line, with a ref for desktop_action and its centre. " +
			"Cheaper than a screenshot. Lines of role ocr come from pixels and may be misread.",
	}, func(ctx context.Context, c *Call, request wire.OutlineRequest) (Result, error) {
		outline, err := ask(ctx, c, wire.ReadDesktop, request)
		return Result{Value: outline}, err
	})
}
