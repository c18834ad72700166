// Package clientconfig writes the MCP configuration of each supported client, alone or merged into the client's own file.
package clientconfig

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Clients are the names that `--client` takes. `generic` is Claude Code's format, and `claude-code` is another name for it.
var Clients = []string{"generic", "codex", "vscode", "cursor", "gemini", "antigravity", "claude-desktop", "stdio"}

// Entry is one stdio server.
type Entry struct {
	Key     string
	Command string
	Args    []string
}

// keyNameLength leaves room for the longest tool name (18) and a two-character separator within Cursor's
// 60 characters, and for Gemini's `mcp_` prefix within its 63.
const keyNameLength = 18

// Key names a connection's server. Its end is the start of the connection's id, which is hexadecimal.
func Key(computerName, connectionID string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-' // Gemini splits a tool's name at the first underscore.
	}, strings.ToLower(computerName))
	id := strings.ReplaceAll(connectionID, "-", "")
	return "computer-" + strings.TrimRight(name[:min(len(name), keyNameLength)], "-") + "-" + id[:min(len(id), 12)]
}

// format is where and how one client keeps its servers.
type format struct {
	project, user string
	// root is the key that holds the servers.
	root string
	// typed clients want "type": "stdio".
	typed bool
	toml  bool
}

func formatOf(client string) (format, error) {
	switch client {
	case "generic", "claude-code":
		return format{project: ".mcp.json", user: ".claude.json", root: "mcpServers"}, nil
	case "codex":
		return format{project: ".codex/config.toml", user: ".codex/config.toml", root: "mcp_servers", toml: true}, nil
	case "vscode":
		return format{project: ".vscode/mcp.json", user: "Code/User/mcp.json", root: "servers", typed: true}, nil
	case "cursor":
		return format{project: ".cursor/mcp.json", user: ".cursor/mcp.json", root: "mcpServers", typed: true}, nil
	case "gemini":
		return format{project: ".gemini/settings.json", user: ".gemini/settings.json", root: "mcpServers"}, nil
	case "antigravity":
		return format{project: ".agents/mcp_config.json", user: ".gemini/config/mcp_config.json", root: "mcpServers"}, nil
	case "claude-desktop":
		return format{user: "Claude/claude_desktop_config.json", root: "mcpServers"}, nil
	case "stdio":
		return format{}, nil
	}
	return format{}, fault.New(fault.InvalidArgument, "%q is not a known client", client).Try("Use one of: %s.", strings.Join(Clients, ", "))
}

// Render returns the entry as a whole configuration file, or for `stdio` as a bare command and arguments.
func Render(client string, e Entry) (string, error) {
	f, err := formatOf(client)
	if err != nil {
		return "", err
	}
	if f.root == "" {
		return indented(f.server(e), "", "  ") + "\n", nil
	}
	text, err := f.merge(nil, e)
	return string(text), err
}

// ProjectFile is the file that the client reads in the project at dir.
func ProjectFile(client, dir string) (string, error) {
	f, err := formatOf(client)
	switch {
	case err != nil:
		return "", err
	case f.user == "":
		return "", errNoFile
	case f.project == "":
		return "", fault.New(fault.InvalidArgument, "%s has no project file", client).Try("Use `--scope user` instead of `--install`.")
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fault.New(fault.NotFound, "%s is not a folder", dir).Try("Give `--install` the project's folder, such as `--install .`.")
	}
	return filepath.Abs(filepath.Join(dir, f.project))
}

// UserFile is the file that the client reads in every project.
func UserFile(client string) (string, error) {
	f, err := formatOf(client)
	if err != nil {
		return "", err
	}
	base := os.UserHomeDir
	switch client {
	case "stdio":
		return "", errNoFile
	case "vscode", "claude-desktop":
		base = os.UserConfigDir
	}
	if moved := os.Getenv(map[string]string{".claude.json": "CLAUDE_CONFIG_DIR", ".codex/config.toml": "CODEX_HOME"}[f.user]); moved != "" {
		return filepath.Join(moved, filepath.Base(f.user)), nil
	}
	dir, err := base()
	return filepath.Join(dir, f.user), err
}

var errNoFile = fault.New(fault.InvalidArgument, "the stdio client has no configuration file").
	Try("Name the client with `--client`, or leave out `--install` and `--scope` and copy what is printed.")
