package tools

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

func controlRelease() *Tool {
	return define(Spec{
		Name: "control_release", Access: apitype.Work, Effect: Notes, Blind: true, Idempotent: true,
		Description: "Give up control so that others can act, releasing held keys and buttons. Your next action takes control again.",
	}, func(_ context.Context, c *Call, _ struct{}) (Result, error) {
		return Result{Value: map[string]bool{"released": c.Leases.Release(c.Computer.ID, c.Holder)}}, nil
	})
}
