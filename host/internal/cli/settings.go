package cli

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// settingFlags adds the flags that init and configure share, and returns what was given of them.
func settingFlags(flags *pflag.FlagSet) *apitype.Change {
	change := new(apitype.Change)
	optional := func(field **string, name, usage string) {
		flags.Func(name, usage, func(text string) error { *field = &text; return nil })
	}
	optional(&change.Network, "network", "the `policy` for reaching the outside: offline (at first), internet or lan")
	networkFlags(flags, change)
	optional(&change.Consent, "consent", "`when` agents need your consent to act: auto (at first; if it can reach the outside), always or never")
	optional(&change.Screen, "screen", "the screen's size, as `WxH` (at first 1280x800)")
	optional(&change.Timezone, "timezone", "the time `zone`, such as Europe/Berlin (at first UTC)")
	optional(&change.Locale, "locale", "the `locale`, such as de_DE (at first C.UTF-8)")
	flags.StringArrayVar(&change.Apt, "apt", nil, "add a Debian `package` to the image; may be repeated")
	optional(&change.Image, "image", "use this `image` in place of the built one")
	flags.Func("cpus", "the most `cores` that it may use (at first up to 4)", func(text string) error {
		cores, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(cores) || math.IsInf(cores, 0) {
			return errors.New("give a number, such as 2 or 0.5")
		}
		change.CPUs = &cores
		return nil
	})
	optional(&change.Memory, "memory", "the most memory that it may use, as a `size` (at first 4g)")
	flags.StringVar(&change.Context, "context", "", "the Docker `context`; without it DOCKER_HOST, the default engine, or on Linux Podman")
	flags.StringVar(&change.Runtime, "runtime", "", "the `kind` of computer: container (at first), or display for your own X11 desktop")
	displayFlags(flags, change)
	return change
}

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{Use: "init --name NAME", Short: "Create a computer", Args: cobra.NoArgs,
		Example: "  computer-mcp init --name dev --screen 1920x1080 --apt jq"}
	change := settingFlags(command.Flags())
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
		if a.name == "" {
			return usageError{fault.New(fault.InvalidArgument, "a new computer needs a name").Try("Run `computer-mcp init --name dev`.")}
		}
		made, err := c.Create(ctx, a.name, *change)
		if err != nil {
			return badFlags(err)
		}
		return a.print(made, func(w io.Writer) {
			line(w, "Created %s. Start it with `computer-mcp start --name %[1]s`.", made.Name)
		})
	})
	return command
}

func (a *app) configureCommand() *cobra.Command {
	command := &cobra.Command{Use: "configure", Short: "Change a computer's settings, keeping its files", Args: cobra.NoArgs,
		Long: "Change a computer's settings. What is not named stays as it is. A running computer is restarted if the change needs that.\n" +
			"A change of image keeps /workspace and the home folder, loses other changes, and so asks first."}
	change := settingFlags(command.Flags())
	command.Flags().StringArrayVar(&change.RemoveApt, "remove-apt", nil, "drop an added `package`; may be repeated")
	command.Flags().StringArrayVar(&change.RemoveTools, "remove-tools", nil, "turn a `group` of tools off again")
	removeNetworkFlags(command.Flags(), change)
	yes := command.Flags().BoolP("yes", "y", false, "agree to a change of image, or update an older one")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		changed, err := m.Configure(ctx, *change, *yes)
		if fault.Is(err, fault.ConfirmRequired) {
			if err = confirm(err.Error()); err == nil {
				changed, err = m.Configure(ctx, *change, true)
			}
		}
		return a.printComputer(changed, badFlags(err))
	})
	return command
}
