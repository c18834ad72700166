package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime/container"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime/display"
	"github.com/computer-mcp/computer-mcp/host/internal/version"
)

func (a *app) doctorCommand() *cobra.Command {
	command := &cobra.Command{Use: "doctor", Short: "Check that this machine can run computers; changes nothing", Args: cobra.NoArgs}
	contextName := command.Flags().String("context", "", "the Docker `context` to check")
	kind := command.Flags().String("runtime", "container", "the `kind` of computer to check for: container or display")
	var screen *string
	command.Flags().Func("display", "the X11 `display` to check, in place of an engine", func(text string) error { screen = &text; return nil })
	command.RunE = a.local(func(ctx context.Context, _ []string) error {
		report := struct {
			Result  string          `json:"result"`
			Version string          `json:"version"`
			Checks  []runtime.Check `json:"checks"`
		}{Result: runtime.OK, Version: version.Number}
		switch caller := (runtime.Caller{Env: client.Shell().Env}); {
		case *kind == runtime.Display || screen != nil:
			report.Checks = display.Doctor(ctx, screen, caller)
		case *kind == "container":
			report.Checks = container.Doctor(ctx, *contextName, caller)
		default:
			return usageError{errors.New("--runtime is container or display")}
		}
		report.Checks = append(report.Checks, checkCatalog())
		for _, c := range report.Checks {
			if c.Result != runtime.OK && report.Result != runtime.Blocked {
				report.Result = c.Result
			}
		}
		if err := printJSON(report); err != nil || report.Result != runtime.Blocked {
			return err
		}
		return exitStatus(1)
	})
	return command
}

func checkCatalog() runtime.Check {
	check := runtime.Check{Name: "catalog", Result: runtime.OK, Fix: "Nothing to do."}
	dir, err := catalog.Find("")
	if err == nil {
		_, err = os.ReadDir(string(dir))
	}
	switch {
	case err == nil:
		check.Detail = string(dir)
	case errors.Is(err, fs.ErrNotExist):
		check.Detail = string(dir) + " will be made by the first command that needs it"
	default:
		check.Result, check.Detail, check.Fix = runtime.Blocked, err.Error(), "Set "+catalog.Variable+" to a folder of your own that you can write."
	}
	return check
}
