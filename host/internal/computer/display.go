package computer

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// guarded names the windows that could give an agent a shell, the owner's code or another agent's permissions.
const guarded = `
	*term *terminal* *konsole *.console kgx *ptyxis *alacritty kitty *wezterm* *ghostty foot st st-256color *rxvt* *tilix terminator terminology
	guake yakuake tilda sakura hyper tabby *warp* *blackbox cool-retro-term putty pty
	code code-* *codium cursor windsurf *zed zed-editor kiro antigravity jetbrains-* *studio eclipse *netbeans* sublime_text *vim neovide emacs*
	*gedit *texteditor gnome-text-editor *kate *kwrite *mousepad pluma xed geany featherpad leafpad l3afpad *builder qtcreator kdevelop spyder idle thonny
	*claude* *codex* *chatgpt* *opencode* goose
	rofi dmenu *krunner gmrun *appfinder ulauncher albert synapse lxqt-runner
	*polkit* pinentry* gcr-prompter *askpass* *screensaver* *screenlock* xsecurelock i3lock slock`

// consoleTitle ends the title of every page of the console.
const consoleTitle = wire.TitlePrefix + "· computer-mcp"

// newConfig returns the settings of a new computer.
func newConfig(asked apitype.NewComputer) (apitype.Config, error) {
	c := defaultConfig()
	if asked.Runtime == runtime.Display {
		name, err := runtime.ChooseDisplay(asked.Display, asked.Env)
		if err != nil {
			return c, err
		}
		c = apitype.Config{
			Network: apitype.HostNetwork, AllowHosts: c.AllowHosts, HostPorts: c.HostPorts, CACerts: c.CACerts, Apt: c.Apt, Consent: "always",
			Display: &wire.Display{Name: name, Tools: []string{}, Guarded: strings.Fields(guarded), Blocked: []string{consoleTitle}},
		}
	}
	return apply(c, asked.Change)
}

// chooseEngine fails if the engine, or the display, cannot be used.
func (c *Computer) chooseEngine(ctx context.Context, contextName string) (runtime.Engine, error) {
	if c.config.Display == nil {
		return c.registry.Choose(ctx, contextName, c.placement.Caller)
	}
	engine := runtime.Engine{Kind: runtime.Display}
	driver, err := c.registry.driver(placement{Engine: engine})
	if err != nil {
		return engine, err
	}
	return engine, driver.Prepare(ctx, c.spec(c.config, c.placement), io.Discard)
}

// checkRuntime refuses the settings that belong to the other runtime.
func checkRuntime(c apitype.Config, change apitype.Change) error {
	switch {
	case !slices.Contains([]string{"", "container", runtime.Display}, change.Runtime):
		return fault.New(fault.InvalidArgument, "there is no runtime %.80q", change.Runtime).Try("Use --runtime container or --runtime display.")
	case change.Runtime != "" && (change.Runtime == runtime.Display) != (c.Display != nil):
		return fault.New(fault.InvalidArgument, "a computer keeps the runtime that it was created with").
			Try("Create another with `computer-mcp init --name NAME --runtime %s`.", change.Runtime)
	case c.Display == nil && (change.Display != nil || given(change.Tools, change.RemoveTools, change.Guard, change.Unguard, change.Block, change.Unblock)):
		return fault.New(fault.InvalidArgument, "--display, --tools, --guard and --block are settings of the owner's own desktop, and this computer is a container").
			Try("Leave them out, or create a computer with --runtime display.")
	case c.Display == nil:
		return nil
	}
	refuse := func(what, why string) error {
		return fault.New(fault.InvalidArgument, "%s cannot be set for the owner's own desktop: %s", what, why).Try("Leave it out, or use a container, which is the default runtime.")
	}
	switch {
	case change.Consent != nil && *change.Consent != "always":
		return refuse("--consent "+*change.Consent, "consent is always required there")
	case change.Network != nil || change.CACert != nil || given(change.AllowHost, change.RemoveAllowHost, change.HostPort, change.RemoveHostPort, change.RemoveCACert):
		return refuse("the network", "its applications use this machine's, and nothing can filter that")
	case change.Screen != nil:
		return refuse("--screen", "its size is that of the monitors")
	case change.Timezone != nil || change.Locale != nil:
		return refuse("a time zone or a locale", "it has this machine's")
	case change.Image != nil || change.Context != "" || given(change.Apt, change.RemoveApt):
		return refuse("an image, a package or an engine", "it runs the programs that this machine has")
	case change.CPUs != nil || change.Memory != nil:
		return refuse("a limit of CPUs or memory", "no container holds its programs")
	}
	return nil
}

func given(lists ...[]string) bool { return len(slices.Concat(lists...)) > 0 }

func applyDisplay(c apitype.Config, change apitype.Change) (apitype.Config, error) {
	d := *c.Display
	c.Display = &d
	return c, cmp.Or(
		set(&d.Name, change.Display, func(name string) (string, error) { return runtime.ChooseDisplay(&name, nil) }),
		edit(&d.Tools, change.Tools, change.RemoveTools, parseGroup),
		editPatterns(&d.Guarded, change.Guard, change.Unguard),
		editPatterns(&d.Blocked, change.Block, change.Unblock),
	)
}

func parseGroup(text string) (string, error) {
	group := strings.ToLower(text)
	if !slices.Contains([]string{wire.TerminalTools, wire.FileTools, wire.BrowserTools}, group) {
		return "", fault.New(fault.InvalidArgument, "there is no group of tools %.80q", text).Try("Use terminal, files or browser.")
	}
	return group, nil
}

// editPatterns takes each value whole, since a title may hold spaces and commas. A name also removes the patterns that match it.
func editPatterns(list *[]string, add, remove []string) error {
	edited := slices.Clone(*list)
	for _, text := range add {
		pattern := strings.ToLower(strings.TrimSpace(text))
		part, title := strings.CutPrefix(pattern, wire.TitlePrefix)
		if _, err := path.Match(part, ""); part == "" || len(part) > limits.WindowTitleLength || strings.ContainsFunc(part, unicode.IsControl) ||
			!title && (err != nil || strings.Contains(part, ",")) {
			return fault.New(fault.InvalidArgument, "%.80q names no windows", text).
				Try("Give one class or program, such as keepassxc or 'jetbrains-*', or part of a title, such as 'title:My bank'. Repeat the flag for more.")
		}
		if !slices.Contains(edited, pattern) {
			edited = append(edited, pattern)
		}
	}
	for _, text := range remove {
		name, before := strings.ToLower(strings.TrimSpace(text)), len(edited)
		if edited = slices.DeleteFunc(edited, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return pattern == name || matches && !slices.Contains(*list, name)
		}); len(edited) == before {
			return fault.New(fault.NotFound, "%.80q cannot be removed, because it is not on the list", text).Try("`computer-mcp status --json` shows the lists.")
		}
	}
	if len(edited) > limits.WindowPatterns {
		return fault.New(fault.TooLarge, "a list of windows can have at most %d entries", limits.WindowPatterns).Try("Use * for any text.")
	}
	*list = edited
	return nil
}
