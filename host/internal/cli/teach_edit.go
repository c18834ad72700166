package cli

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/skill"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// pairFlag adds a flag that is given as KEY=VALUE, as often as need be.
func pairFlag(flags *pflag.FlagSet, name, usage string, add func(key, value string) error) {
	flags.Func(name, usage, func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if !ok || key == "" {
			return errors.New("give it as NAME=VALUE")
		}
		return add(key, value)
	})
}

func pairs(flags *pflag.FlagSet, name, usage string) map[string]string {
	values := map[string]string{}
	pairFlag(flags, name, usage, func(key, value string) error {
		if _, twice := values[key]; twice {
			return errors.New(key + " is given twice")
		}
		values[key] = value
		return nil
	})
	return values
}

func (a *app) teachEdit() *cobra.Command {
	var e apitype.WorkflowEdit
	var file string
	var command *cobra.Command
	command = a.workflowCommand("edit ID", "Change a workflow, which makes it a draft to review", func(ctx context.Context, w *client.Workflow) error {
		changes := 0
		command.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) {
			if f.Changed && f.Name != "revision" {
				changes++
			}
		})
		if changes == 0 {
			return usageError{errors.New("no change is named")}
		}
		if file != "" {
			text, err := readInput(file, limits.WorkflowBytes)
			if err != nil {
				return err
			}
			plan, err := skill.ReadPlan(text)
			if err != nil {
				return err
			}
			e.Plan = &plan
		}
		return a.printWorkflow(w.Edit(ctx, e))
	})
	command.Example = `  computer-mcp teach edit ID --rename project_name=project --fix currency=EUR --parameter 4=customer
  computer-mcp teach edit ID --check-text "Saved {{project}}" --output "number=#confirmation"
  computer-mcp teach show ID --json > w.json && $EDITOR w.json && computer-mcp teach edit ID --file w.json`
	editFlags(command.Flags(), &e)
	command.Flags().StringVar(&file, "file", "", "replace everything with this JSON `file`, as teach show --json prints it")
	return command
}

func editFlags(flags *pflag.FlagSet, e *apitype.WorkflowEdit) {
	flags.StringVar(&e.ExpectedRevision, "revision", "", "refuse unless the workflow still has this `revision`")
	flags.Func("start-url", "the `URL` where a run begins, with its query", func(url string) error { e.StartURL = &url; return nil })
	e.Rename = pairs(flags, "rename", "rename a parameter, as `OLD=NEW`")
	e.Fix = pairs(flags, "fix", "turn a parameter into a fixed value, as `NAME=VALUE`")
	e.Secrets = pairs(flags, "secret", "type a stored secret in place of a parameter, as `NAME=KEY`")
	pairFlag(flags, "parameter", "turn a step's choice, file, row or target's text into a parameter, as `STEP[.value|.row|.name]=NAME`", func(where, name string) error {
		number, part, _ := strings.Cut(where, ".")
		step, err := strconv.Atoi(number)
		if err != nil {
			return errors.New("begin with the step's number, as in 4=customer")
		}
		e.Parameterize = append(e.Parameterize, apitype.Parameterize{Step: step, Name: name, Part: part})
		return nil
	})
	flags.StringArrayVar(&e.Optional, "optional", nil, "let this `parameter` be empty")
	check := func(name, usage string, build func(string) wire.Check) {
		flags.Func(name, usage, func(text string) error { e.Checks = append(e.Checks, build(text)); return nil })
	}
	check("check-text", "after the steps, check that this `text` is on screen", func(text string) wire.Check { return wire.Check{Kind: "text_present", Text: text} })
	check("check-element", "check that there is an element with this `name`", func(name string) wire.Check {
		return wire.Check{Kind: "element_present", Target: &wire.Target{Name: name}}
	})
	check("check-file", "check that a file exists at this `path`", func(path string) wire.Check { return wire.Check{Kind: "file_exists", Text: path} })
	pairFlag(flags, "output", "return the text of an element that is on screen now, as `NAME=REF` or NAME=SELECTOR", func(name, element string) error {
		pick := wire.Pick{Selector: element}
		if regexp.MustCompile(`^e\d+$`).MatchString(element) {
			pick = wire.Pick{Ref: element}
		}
		e.Outputs = append(e.Outputs, apitype.NewOutput{Name: name, Pick: pick})
		return nil
	})
	flags.Func("pattern", "keep only this regular `expression`'s first group of the --output before it", func(pattern string) error {
		if len(e.Outputs) == 0 {
			return errors.New("give --output first")
		}
		e.Outputs[len(e.Outputs)-1].Pattern = pattern
		return nil
	})
	flags.IntSliceVar(&e.RemoveSteps, "remove-step", nil, "remove the steps with these `numbers`")
}
