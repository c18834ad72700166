package tools

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func openApplication() *Tool {
	return define(Spec{
		Name: "open_application", Access: apitype.Work, Effect: Acts,
		Description: "Start a desktop program, without a shell, or show a URL in the browser. " +
			"The outcome is opened (with its window), crashed (with its stderr) or no_window (after 8 s).",
	}, func(ctx context.Context, c *Call, request wire.OpenRequest) (Result, error) {
		opening, err := ask(ctx, c, wire.OpenApplication, request)
		if err != nil {
			return Result{}, err
		}
		return Result{Value: opening}, nil
	})
}
