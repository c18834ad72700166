package clientconfig

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func (f format) mergeTOML(text, newline string, e Entry) (string, error) {
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return "", fmt.Errorf("line %d is not valid TOML: %w", line, err)
		}
		return "", fmt.Errorf("it is not valid TOML: %w", err)
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = tomlString(arg)
	}
	fields := []string{"command = " + tomlString(e.Command), "args = [" + strings.Join(args, ", ") + "]"}
	appended := endLine(text, newline)
	if text != "" {
		appended += newline
	}
	candidates := []string{text, appended + "[" + f.root + "." + e.Key + "]" + newline + strings.Join(fields, newline) + newline}
	// An inline table cannot be extended from outside.
	if at := regexp.MustCompile(`(?m)^[ \t]*["']?` + f.root + `["']?[ \t]*=[ \t]*\{`).FindStringIndex(text); at != nil {
		opened := text[:at[1]] + " " + e.Key + " = { " + strings.Join(fields, ", ") + " }"
		candidates = append(candidates, opened+","+text[at[1]:], opened+text[at[1]:])
	}
	for _, candidate := range candidates {
		if holds(candidate, e) {
			return candidate, nil
		}
	}
	return "", fmt.Errorf("%s is not a table of servers, or already has another %s", f.root, e.Key)
}

// holds reports whether Codex would find the entry in the text.
func holds(text string, e Entry) bool {
	var config struct {
		Servers map[string]server `toml:"mcp_servers"`
	}
	if toml.Unmarshal([]byte(text), &config) != nil {
		return false
	}
	s, found := config.Servers[e.Key]
	return found && s.Command == e.Command && slices.Equal(s.Args, e.Args)
}

// tomlString relies on TOML having JSON's escapes, and needing one more.
func tomlString(s string) string { return strings.ReplaceAll(indented(s, "", ""), "\x7f", `\u007f`) }
