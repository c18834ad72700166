package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) questionCommand() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List what agents are asking you", Args: cobra.NoArgs,
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
			questions, err := c.Questions(ctx)
			if err != nil {
				return err
			}
			return a.print(questions, func(w io.Writer) {
				if len(questions) == 0 {
					line(w, "No agent is waiting for you.")
					return
				}
				row(w, "ID", "WHO", "NEEDS", "MESSAGE")
				for _, q := range questions {
					row(w, q.ID, q.Asker, q.Need, oneLine(q.Message, 500))
				}
			})
		})}
	return group("question", "Reply to agents that called ask_owner", list,
		a.replyCommand("answer ID [TEXT]", "Answer a question, give the consent that it asks for, or say that a takeover is done", false),
		a.replyCommand("decline ID [TEXT]", "Decline a question", true))
}

func (a *app) replyCommand(use, short string, decline bool) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.RangeArgs(1, 2),
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
			waiting, err := c.Questions(ctx)
			if err != nil {
				return err
			}
			computer := a.name
			for _, q := range waiting {
				if q.ID == args[0] {
					computer = q.ComputerID
				}
			}
			q, err := c.Computer(computer).Reply(ctx, args[0], apitype.Reply{Answer: append(args, "")[1], Decline: decline})
			if err != nil {
				return badFlags(err)
			}
			return a.print(q, func(w io.Writer) { line(w, "The question from %s is %s.", q.Asker, q.State) })
		})}
}
