package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/computer-mcp/computer-mcp/skills"
)

// prompts are the operator skill for clients that have prompts and no skills, each with the request that follows it.
func prompts() []server.ServerPrompt {
	prompt := func(name, description, argument, meaning, request string) server.ServerPrompt {
		return server.ServerPrompt{
			Prompt: mcp.NewPrompt(name, mcp.WithPromptDescription(description), mcp.WithArgument(argument, mcp.ArgumentDescription(meaning))),
			Handler: func(_ context.Context, r mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				text := strings.TrimSpace(strings.SplitN(skills.Operator, "---\n", 3)[2]) + "\n\n## Your request\n\n" + request
				if given := r.Params.Arguments[argument]; given != "" {
					text += fmt.Sprintf("\n\n%s: %s", meaning, given)
				}
				return mcp.NewGetPromptResult(description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
			},
		}
	}
	return []server.ServerPrompt{
		prompt("use_computer", "Do something on this computer", "goal", "The goal", "Reach the goal on this computer. If none is given, ask for one."),
		prompt("do_task", "Do a task that the owner assigned", "id", "The task's id", "Do the assigned task. If no id is given, take the oldest that task_list shows as queued."),
		prompt("run_workflow", "Run a reviewed workflow", "workflow", "The workflow's title or id, and its inputs", "Run the workflow. Ask for whatever is not given."),
		prompt("analyze_demonstration", "Analyse a demonstration and propose a workflow", "id", "The workflow's id",
			"Analyse the demonstration and propose a workflow; do not run it. If no id is given, take the newest in workflow_list with analysisAllowed."),
	}
}
