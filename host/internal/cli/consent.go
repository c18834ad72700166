package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (a *app) allowCommand() *cobra.Command {
	command := &cobra.Command{Use: "allow", Short: "Let agents act for a while, or trust one connection", Args: cobra.NoArgs,
		Example: "  computer-mcp allow --for 30m --reason \"book the trip\"\n  computer-mcp allow --connection claude --until-revoked"}
	var asked apitype.Allow
	length := command.Flags().Duration("for", limits.ConsentWindow, "how long")
	command.Flags().StringVar(&asked.Reason, "reason", "", "why, for the audit log")
	command.Flags().StringVar(&asked.Connection, "connection", "", "only the connection with this `id` or label")
	command.Flags().BoolVar(&asked.UntilRevoked, "until-revoked", false, "trust that connection until deny, or until it is revoked")
	command.MarkFlagsMutuallyExclusive("for", "until-revoked")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		if *length <= 0 {
			return usageError{errors.New("--for needs a time above zero, such as 30m")}
		}
		if !asked.UntilRevoked {
			asked.Seconds = length.Seconds()
		}
		return a.printConsent(m.Allow(ctx, asked))
	})
	return command
}

func (a *app) denyCommand() *cobra.Command {
	command := &cobra.Command{Use: "deny", Short: "Halt all agent input at once, until the next allow", Args: cobra.NoArgs}
	connection := command.Flags().String("connection", "", "only take back what was allowed to the connection with this `id` or label")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		return a.printConsent(m.Deny(ctx, *connection))
	})
	return command
}

func (a *app) printConsent(c apitype.Consent, err error) error {
	if err != nil {
		return badFlags(err)
	}
	return a.print(c, func(w io.Writer) {
		for _, sentence := range consentSentences(c) {
			line(w, "%s", sentence)
		}
	})
}

func consentSentences(c apitype.Consent) (sentences []string) {
	switch {
	case c.Halted && len(c.Windows) > 0:
		sentences = append(sentences, "Agent input is halted until `computer-mcp allow`, except that:")
	case c.Halted:
		sentences = append(sentences, "Agent input is halted until `computer-mcp allow`.")
	case !c.Required:
		return []string{"Agents may act: this computer needs no consent."}
	case len(c.Windows) == 0:
		return []string{"Agents may only look, or do tasks that you assign, until `computer-mcp allow`."}
	}
	for _, w := range c.Windows {
		who, until := "Every agent", "it is revoked"
		if w.ConnectionID != "" {
			who = "The connection " + w.ConnectionID
		}
		if !w.Until.IsZero() {
			until = w.Until.Local().Format(time.DateTime)
		}
		sentences = append(sentences, who+" may act until "+until+".")
	}
	return sentences
}
