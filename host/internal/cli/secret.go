package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (a *app) secretCommand() *cobra.Command {
	return group("secret", "Store values that agents type by name, without seeing them", a.secretSet(), a.secretList(), a.secretDelete())
}

func (a *app) secretSet() *cobra.Command {
	command := &cobra.Command{Use: "set KEY", Short: "Store a secret, read from standard input, for a site or an application", Args: cobra.ExactArgs(1),
		Example: "  computer-mcp secret set github --site github.com\n  pass show shop | computer-mcp secret set shop --site '*.example.com'"}
	var secret apitype.NewSecret
	command.Flags().StringSliceVar(&secret.Sites, "site", nil, "a `host` whose pages may receive it, such as example.com, *.example.com or localhost:3000; repeatable")
	command.Flags().StringSliceVar(&secret.Apps, "app", nil, "a native `application` that may receive it, by its window's class; repeatable")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) (err error) {
		if len(secret.Sites)+len(secret.Apps) == 0 {
			return usageError{errors.New("a secret needs --site HOST or --app NAME")}
		}
		if secret.Value, err = readSecret(ctx, args[0]); err != nil {
			return err
		}
		set, err := m.SetSecret(ctx, args[0], secret)
		if err != nil {
			return badFlags(err)
		}
		return a.print(set, func(w io.Writer) { line(w, "Stored %s, for %s.", set.Name, secretPlaces(set)) })
	})
	return command
}

// readSecret reads all of standard input or, from a terminal, one line without showing it.
func readSecret(ctx context.Context, name string) (string, error) {
	// A little more than the limit lets the daemon refuse a longer value, which must not be stored cut.
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, 2*limits.SecretBytes+8)) }
	input := int(os.Stdin.Fd())
	if state, err := term.GetState(input); err == nil {
		_, _ = fmt.Fprintf(plainWriter{os.Stderr}, "Value of %s (not shown): ", name)
		read = func() ([]byte, error) { return term.ReadPassword(input) }
		defer func() { // Ctrl-C must not leave the terminal without its echo.
			_ = term.Restore(input, state)
			note("")
		}()
	}
	var value []byte
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		text, ended := strings.CutSuffix(strings.TrimPrefix(string(value), "\ufeff"), "\n")
		if ended {
			text = strings.TrimSuffix(text, "\r")
		}
		return text, err
	}
}

func secretPlaces(s apitype.Secret) string {
	places := s.Sites
	for _, app := range s.Apps {
		places = append(places, "the application "+app)
	}
	return strings.Join(places, ", ")
}

func (a *app) secretList() *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List the secrets, without their values", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			secrets, err := m.Secrets(ctx)
			if err != nil {
				return err
			}
			return a.print(secrets, func(w io.Writer) {
				if len(secrets) == 0 {
					line(w, "There are no secrets. Store one with `computer-mcp secret set KEY --site HOST`.")
					return
				}
				row(w, "KEY", "FOR", "SET")
				for _, s := range secrets {
					row(w, s.Name, secretPlaces(s), s.SetAt)
				}
			})
		})}
}

func (a *app) secretDelete() *cobra.Command {
	return &cobra.Command{Use: "delete KEY", Short: "Delete a secret; its value is no longer masked", Args: cobra.ExactArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			if _, err := m.DeleteSecret(ctx, args[0]); err != nil {
				return err
			}
			return a.print(map[string]string{"deleted": args[0]}, func(w io.Writer) { line(w, "Deleted %s.", args[0]) })
		})}
}
