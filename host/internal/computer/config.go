package computer

import (
	"cmp"
	"fmt"
	"regexp"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Time zones are checked on the host, which may have no database of them.

	"github.com/docker/go-units"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func defaultConfig() apitype.Config {
	return apitype.Config{
		Network: apitype.Offline, AllowHosts: []string{}, HostPorts: []uint16{}, CACerts: []apitype.Certificate{},
		Consent: "auto", Screen: wire.Size{Width: 1280, Height: 800}, Timezone: "UTC", Locale: "C.UTF-8",
		Apt: []string{}, CPUs: float64(min(4, goruntime.NumCPU())), MemoryBytes: 4 << 30,
	}
}

// apply returns the config with the change made, or the first thing that is wrong with the change.
func apply(c apitype.Config, change apitype.Change) (apitype.Config, error) {
	if err := checkRuntime(c, change); err != nil {
		return c, err
	}
	if c.Display != nil {
		return applyDisplay(c, change)
	}
	for _, err := range []error{
		applyNetwork(&c, change),
		set(&c.Consent, change.Consent, parseConsent),
		set(&c.Screen, change.Screen, parseScreen),
		set(&c.Timezone, change.Timezone, parseTimezone),
		set(&c.Locale, change.Locale, parseLocale),
		set(&c.Image, change.Image, parseImage),
		set(&c.CPUs, change.CPUs, parseCPUs),
		set(&c.MemoryBytes, change.Memory, parseMemory),
		edit(&c.Apt, change.Apt, change.RemoveApt, parsePackage),
	} {
		if err != nil {
			return c, err
		}
	}
	return c, runtime.CheckPackages(c.Apt)
}

func set[In, Out any](field *Out, given *In, parse func(In) (Out, error)) (err error) {
	if given != nil {
		*field, err = parse(*given)
	}
	return err
}

// edit adds to and removes from a sorted list. One given value may hold several, as people type them.
func edit[T cmp.Ordered](list *[]T, add, remove []string, parse func(string) (T, error)) error {
	words := func(values []string) []string {
		return strings.Fields(strings.ReplaceAll(strings.Join(values, " "), ",", " "))
	}
	edited := slices.Clone(*list)
	for _, word := range words(add) {
		item, err := parse(word)
		if err != nil {
			return err
		}
		edited = append(edited, item)
	}
	slices.Sort(edited)
	edited = slices.Compact(edited)
	for _, word := range words(remove) {
		item, err := parse(word)
		if err != nil {
			return err
		}
		at := slices.Index(edited, item)
		if at < 0 {
			return fault.New(fault.NotFound, "%v cannot be removed, because it was never added", item).Try("The list is %v.", edited)
		}
		edited = slices.Delete(edited, at, at+1)
	}
	*list = edited
	return nil
}

func match(pattern, text string) []string {
	return regexp.MustCompile(pattern).FindStringSubmatch(text)
}

func checkName(name string) error {
	if len(name) > limits.ComputerNameLength || match(`^[A-Za-z0-9][A-Za-z0-9._-]*$`, name) == nil {
		return fault.New(fault.InvalidArgument, "%.80q cannot name a computer", name).
			Try("Use up to %d letters, digits, dots, hyphens and underscores, beginning with a letter or a digit.", limits.ComputerNameLength)
	}
	return nil
}

func parseConsent(text string) (string, error) {
	if !slices.Contains([]string{"auto", "always", "never"}, text) {
		return "", fault.New(fault.InvalidArgument, "consent cannot be %q", text).Try("Use auto, always or never.")
	}
	return text, nil
}

func parseScreen(text string) (wire.Size, error) {
	parts := match(`^\s*(\d{1,9})\s*[xX×*]\s*(\d{1,9})\s*$`, text)
	if parts == nil {
		return wire.Size{}, fault.New(fault.InvalidArgument, "%q is not a screen size", text).Try("Give width and height in pixels, such as 1280x800.")
	}
	width, _ := strconv.Atoi(parts[1])
	height, _ := strconv.Atoi(parts[2])
	if min(width, height) < limits.ScreenMinEdge || max(width, height) > limits.ScreenMaxEdge {
		return wire.Size{}, fault.New(fault.InvalidArgument, "a screen cannot be %dx%d", width, height).
			Try("Keep each edge between %d and %d pixels.", limits.ScreenMinEdge, limits.ScreenMaxEdge)
	}
	return wire.Size{Width: width, Height: height}, nil
}

func parseTimezone(text string) (string, error) {
	if _, err := time.LoadLocation(text); err != nil || text == "" || text == "Local" {
		return "", fault.New(fault.InvalidArgument, "%q is not a time zone", text).Try("Give an IANA name, such as Europe/Berlin or UTC.")
	}
	return text, nil
}

func parseLocale(text string) (string, error) {
	if match(`(?i)^(c|posix)(\.utf-?8)?$`, text) != nil {
		return "C.UTF-8", nil
	}
	parts := match(`(?i)^([a-z]{2,3})[_-]([a-z]{2})(\.utf-?8)?$`, text)
	if parts == nil {
		return "", fault.New(fault.InvalidArgument, "%q is not a UTF-8 locale", text).Try("Give a language and a country, such as de_DE or pt-BR.")
	}
	return fmt.Sprintf("%s_%s.UTF-8", strings.ToLower(parts[1]), strings.ToUpper(parts[2])), nil
}

func parseImage(text string) (string, error) {
	if match(`^([A-Za-z0-9][\w.:/@-]*)?$`, text) == nil {
		return "", fault.New(fault.InvalidArgument, "%q is not the name of an image", text).Try(`Give a name such as my-desktop:1, or "" for the built one.`)
	}
	return text, nil
}

func parseCPUs(cpus float64) (float64, error) {
	if !(cpus >= limits.MinCPUs && cpus <= 1024) {
		return 0, fault.New(fault.InvalidArgument, "a computer cannot have %v CPUs", cpus).Try("Give a number of cores from %v, such as 2 or 0.5.", limits.MinCPUs)
	}
	return cpus, nil
}

func parseMemory(text string) (int64, error) {
	// Kubernetes writes 4Gi for what Docker calls 4g.
	bytes, err := units.RAMInBytes(strings.TrimSuffix(strings.TrimSpace(text), "i"))
	if err != nil || bytes < limits.MinMemoryBytes {
		return 0, fault.New(fault.InvalidArgument, "%q is not an amount of memory of %s or more", text, units.BytesSize(limits.MinMemoryBytes)).
			Try("Give a number and a unit, such as 4g or 1536m.")
	}
	return bytes, nil
}

func parsePackage(text string) (string, error) { return text, runtime.CheckPackages([]string{text}) }
