// Package manifest reads computer.toml, in which a repository says what its copies install and run.
// A guest can edit the file, so nothing in it is the owner's word.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/worktree"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Name is the file's name, at the top of a worktree.
const Name = "computer.toml"

const keys = "packages, setup, run, ports, url, snapshot, network, allow_hosts, host_ports, mounts"

// Manifest is what the file says.
type Manifest struct {
	App      wire.App
	Packages []string
	// What follows takes effect only once the owner has agreed.
	Snapshot, Network             string
	AllowHosts, HostPorts, Mounts []string
}

// Load reads a worktree's file. None is the same as an empty one.
func Load(dir string) (Manifest, error) {
	text, err := worktree.Read(dir, Name, limits.ManifestBytes+1)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, fault.New(fault.InvalidArgument, "%s cannot be read: %v", Name, err).Try("Make it a regular file inside the worktree.")
	}
	return Parse(text)
}

// Parse reads the file's bytes.
func Parse(file []byte) (Manifest, error) {
	if len(file) > limits.ManifestBytes {
		return Manifest{}, fault.New(fault.TooLarge, "%s is larger than %d KB", Name, limits.ManifestBytes>>10).Try("Move long commands into scripts.")
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	// TOML would call it another letter, and a shell would take it for part of a word.
	if at := regexp.MustCompile(`(?m)^[^#\n]*\x{a0}`).FindIndex(text); at != nil {
		return Manifest{}, fault.New(fault.InvalidArgument, "%s, line %d holds a no-break space, as text copied from a web page may", Name, lineAt(text, at[0])).
			Try("Type that line again with plain spaces.")
	}
	// Where a list is expected, one value will do.
	var raw struct {
		Packages, Setup, Run, Ports, Mounts any
		AllowHosts                          any `toml:"allow_hosts"`
		HostPorts                           any `toml:"host_ports"`
		URL, Snapshot, Network              any
	}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&raw); err != nil {
		return Manifest{}, explain(err)
	}
	r := &reader{text: text}
	m := Manifest{
		App:      wire.App{Setup: r.list("setup", raw.Setup), Run: r.commands(raw.Run), Ports: r.ports("ports", raw.Ports)},
		Packages: r.words("packages", raw.Packages), Snapshot: r.one("snapshot", raw.Snapshot), Network: strings.ToLower(r.one("network", raw.Network)),
		AllowHosts: r.words("allow_hosts", raw.AllowHosts), Mounts: r.list("mounts", raw.Mounts),
	}
	for _, port := range r.ports("host_ports", raw.HostPorts) {
		m.HostPorts = append(m.HostPorts, fmt.Sprint(port))
	}
	m.App.URL = r.startURL(r.one("url", raw.URL), m.App.Ports)
	if !slices.Contains([]string{"", "offline", "internet", "lan"}, m.Network) {
		r.fail("network", "cannot be %.80q", "Use offline, internet or lan.", m.Network)
	}
	if err := runtime.CheckPackages(m.Packages); err != nil {
		r.fail("packages", "is wrong: %v", fault.From(err).Hint, err)
	}
	return m, r.err
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

func explain(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := strict.Errors[0].Position()
		return fault.New(fault.InvalidArgument, "%s, line %d: unknown key %.80q", Name, line, strings.Join(strict.Errors[0].Key(), ".")).Try("The keys are %s.", keys)
	}
	where := Name
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		where += fmt.Sprint(", line ", line)
	}
	return fault.New(fault.InvalidArgument, "%s: %.300s", where, strings.TrimPrefix(err.Error(), "toml: ")).
		Try(`Save it as UTF-8, with lines such as run = "npm start" and ports = [3000], in straight quotes.`)
}

// reader keeps the first thing that is wrong with the values.
type reader struct {
	text []byte
	err  error
}

func (r *reader) fail(key, format, hint string, args ...any) {
	where := Name
	if at := regexp.MustCompile(`(?im)^[ \t\["']*` + regexp.QuoteMeta(key) + `["' \t]*[=\].]`).FindIndex(r.text); at != nil {
		where += fmt.Sprint(", line ", lineAt(r.text, at[0]))
	}
	r.err = cmp.Or(r.err, error(fault.New(fault.InvalidArgument, "%s: %.80q %s", where, key, fmt.Sprintf(format, args...)).Try("%s", hint)))
}

func items(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

func (r *reader) one(key string, value any) string {
	text, ok := value.(string)
	if !ok && value != nil || strings.ContainsRune(text, 0) {
		r.fail(key, "takes text, not %.80q", "Put the value in quotes.", fmt.Sprint(value))
	}
	// A command of several lines must not depend on how the file's lines end.
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
}

func (r *reader) list(key string, value any) (list []string) {
	for _, item := range items(value) {
		if text := r.one(key, item); text != "" {
			list = append(list, text)
		}
	}
	return list
}

func (r *reader) words(key string, value any) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(r.list(key, value), " "), ",", " "))
}

func (r *reader) ports(key string, value any) (ports []uint16) {
	for _, item := range items(value) {
		port, err := strconv.ParseUint(strings.TrimSpace(fmt.Sprint(item)), 10, 16)
		if err != nil || port == 0 {
			r.fail(key, "holds %.80q, which is not a port", "Give numbers from 1 to 65535, as in [3000, 5173]. The host's side is chosen for you.", fmt.Sprint(item))
		}
		if !slices.Contains(ports, uint16(port)) {
			ports = append(ports, uint16(port))
		}
	}
	if len(ports) > limits.CopyPorts {
		r.fail(key, "holds more than %d ports", "Name only those that you need.", limits.CopyPorts)
	}
	return ports
}

// commands names each run command after its log channel.
func (r *reader) commands(value any) map[string]string {
	named := map[string]string{}
	if table, ok := value.(map[string]any); ok {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			switch {
			case slices.Contains(strings.Split(keys, ", "), strings.ToLower(name)):
				r.fail(name, "stands below [run], where it would be a command", "Move it above [run].")
			case !regexp.MustCompile(`^\w[\w.-]{0,47}$`).MatchString(name) || regexp.MustCompile(`^(job-|(desktop|browser)$)`).MatchString(name):
				r.fail(name, "cannot name a command's log channel", "Use a word such as web or worker.")
			}
			if named[name] = r.one(name, table[name]); named[name] == "" {
				r.fail(name, "has no command", "Give it one, or delete the line.")
			}
		}
	} else {
		for i, command := range r.list("run", value) {
			name := "app"
			if i > 0 {
				name += fmt.Sprint("-", i+1)
			}
			named[name] = command
		}
	}
	if len(named) > limits.CopyCommands {
		r.fail("run", "holds more than %d commands", "Start some of them from one script.", limits.CopyCommands)
	}
	return named
}

// startURL completes a path with the first port, and an address with its scheme.
func (r *reader) startURL(text string, ports []uint16) string {
	switch {
	case text == "":
		return ""
	case strings.HasPrefix(text, "/") && len(ports) > 0:
		text = fmt.Sprint("http://localhost:", ports[0], text)
	case !strings.Contains(text, "://"):
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		r.fail("url", "is not the address of a web page", "Give one such as http://localhost:3000.")
		return ""
	}
	return address.String()
}
