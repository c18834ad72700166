package tools

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func terminalRun() *Tool {
	return define(Spec{
		Name: "terminal_run", Access: apitype.Work, Effect: Runs,
		Description: "Run a bash command in the computer. Each call is a new shell with no stdin. Returns stdout, stderr and exitCode, " +
			"or a jobId for tail_logs if it outlasts the wait. Long output is cut to its head and tail.",
	}, func(ctx context.Context, c *Call, request wire.RunRequest) (Result, error) {
		c.noteRemovals(request.Command)
		return relay(wire.Run)(ctx, c, request)
	})
}

func tailLogs() *Tool {
	return define(Spec{
		Name: "tail_logs", Access: apitype.Read, Effect: Looks,
		Description: "Read a log channel, or a job's output, state and exitCode. Pass the returned cursor to get only what is new.",
	}, relay(wire.LogsTail))
}

// relay is the body of a tool whose arguments and result are those of one method of the guest.
func relay[Request, Reply any](method link.Method[Request, Reply]) func(context.Context, *Call, Request) (Result, error) {
	return func(ctx context.Context, c *Call, request Request) (Result, error) {
		reply, err := ask(ctx, c, method, request)
		if err != nil {
			return Result{}, err
		}
		return Result{Value: reply}, nil
	}
}
