package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/mcpserver"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (a *app) callCommand() *cobra.Command {
	command := &cobra.Command{Use: "call [TOOL [JSON]]", Short: "Call any tool as the owner, or list the tools", Args: cobra.MaximumNArgs(2),
		Long: "Call a tool with a JSON object of arguments, or with - to read it from standard input.\nWith --json the MCP result is printed as it is.",
		Example: `  computer-mcp call desktop_screenshot --image screen.png
  computer-mcp call terminal_run '{"command": "ls"}'`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				for _, t := range tools.All() {
					names = append(names, t.Name)
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		}}
	take := command.Flags().Bool("take", false, "stop whoever has control, and keep it until control_release or for 90 seconds")
	image := command.Flags().String("image", "", "save the result's image as this `file`")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
		if len(args) == 0 {
			return a.printTools()
		}
		arguments, err := readArguments(args[1:])
		if err != nil {
			return err
		}
		call := m.Call
		if *take {
			call = m.TakeAndCall
		}
		result, err := call(ctx, args[0], arguments)
		if err != nil {
			return err
		}
		return a.printResult(result, *image)
	})
	return command
}

func readArguments(given []string) (_ json.RawMessage, err error) {
	if len(given) == 0 {
		return nil, nil
	}
	text := []byte(given[0])
	if given[0] == "-" {
		if text, err = io.ReadAll(io.LimitReader(os.Stdin, limits.ToolArgumentBytes+1)); err != nil || len(text) > limits.ToolArgumentBytes {
			return text, err
		}
	}
	if err := json.Unmarshal(text, new(map[string]json.RawMessage)); err != nil {
		return nil, usageError{fault.New(fault.InvalidArgument, "the arguments are not a JSON object: %v", err).Try(`Quote them for the shell, as in '{"command": "ls"}'.`)}
	}
	return text, nil
}

func (a *app) printTools() error {
	var described []any
	for _, t := range tools.All() {
		described = append(described, mcpserver.Describe(t, t.Fleet))
	}
	return a.print(described, func(w io.Writer) {
		for _, t := range tools.All() {
			first, _, _ := strings.Cut(t.Description, ". ")
			row(w, t.Name, strings.TrimSuffix(first, "."))
		}
	})
}

func (a *app) printResult(result apitype.ToolResult, imageFile string) error {
	if a.json {
		if err := printJSON(result); err != nil {
			return err
		}
	} else {
		line(plainWriter{os.Stdout}, "%s", strings.TrimSuffix(result.Content[0].Text, "\n"))
	}
	switch images := result.Content[1:]; {
	case len(images) > 0 && imageFile != "":
		if err := os.WriteFile(imageFile, images[0].Data, 0o600); err != nil {
			note("computer-mcp: the call ran, but its image was not saved: %v", err)
			return exitStatus(1)
		}
	case len(images) > 0 && !a.json:
		note("The result has an image (%s, %d bytes), which --image FILE saves.", images[0].MimeType, len(images[0].Data))
	case imageFile != "":
		note("The result has no image, so %s was not written.", imageFile)
	}
	if result.IsError {
		return exitStatus(1)
	}
	return nil
}
