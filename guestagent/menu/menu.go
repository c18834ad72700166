// Package menu decides what open_application may start on the owner's own desktop: the applications of
// the system's menu, by their own command lines, with documents for arguments. No option reaches them,
// since many programs have one that runs a command.
package menu

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// entry is the main group of a desktop file.
type entry map[string]string

var (
	// word is one argument of an Exec line.
	word    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)
	escaped = regexp.MustCompile(`\\(.)`)
	field   = regexp.MustCompile(`^%[a-zA-Z]$`)
)

// Command returns the command line that opens the documents in the application, or a web address in the owner's browser.
func Command(name string, documents []string) ([]string, error) {
	if isWebAddress(name) {
		return []string{"xdg-open", name}, nil
	}
	var names []string
	for _, e := range entries() {
		if !e.harmless() {
			continue
		}
		if names = append(names, e["id"]); e.is(name) {
			return e.command(documents)
		}
	}
	slices.Sort(names)
	return nil, fault.New(fault.Forbidden, "%.100q is not opened on the owner's own desktop: only web addresses and the menu's applications are, and no terminal, interpreter or development tool", name).
		Try("These can be opened: %.3000s.", strings.Join(append(names, "an http or https address"), ", "))
}

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// entries leaves out the user's own folder of them, into which an agent could save one from any application.
func entries() (all []entry) {
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")) {
		files, _ := filepath.Glob(filepath.Join(dir, "applications", "*.desktop"))
		for _, file := range files {
			text, _ := os.ReadFile(file) // One that cannot be read has no command.
			e := parse(string(text))
			e["id"] = strings.TrimSuffix(filepath.Base(file), ".desktop")
			if !slices.ContainsFunc(all, func(earlier entry) bool { return earlier["id"] == e["id"] }) {
				all = append(all, e)
			}
		}
	}
	// A program's name means its plainest entry, not the one that opens its preferences.
	length := func(e entry) int { return len(slices.DeleteFunc(e.words(), field.MatchString)) }
	slices.SortStableFunc(all, func(a, b entry) int { return length(a) - length(b) })
	return all
}

func parse(text string) entry {
	e, main := entry{}, false
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			main = line == "[Desktop Entry]"
		} else if key, value, ok := strings.Cut(line, "="); ok && main {
			e[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return e
}

func (e entry) words() []string {
	words := word.FindAllString(strings.ReplaceAll(e["Exec"], `\\`, `\`), -1)
	for i, w := range words {
		if len(w) > 1 && w[0] == '"' {
			words[i] = escaped.ReplaceAllString(w[1:len(w)-1], "$1")
		}
	}
	return words
}

func (e entry) harmless() bool {
	runsCode := func(category string) bool {
		return slices.Contains([]string{"TerminalEmulator", "ConsoleOnly", "Development", "IDE", "Emulator"}, category)
	}
	return e["Type"] == "Application" && len(e.words()) > 0 && e["Terminal"] != "true" && e["NoDisplay"] != "true" && e["Hidden"] != "true" &&
		!slices.ContainsFunc(strings.Split(e["Categories"], ";"), runsCode)
}

// is takes the entry's id, the id's last part, its name, or its program unless that only runs another, as env and sh do.
func (e entry) is(name string) bool {
	names := []string{e["id"], strings.TrimPrefix(filepath.Ext(e["id"]), "."), e["Name"]}
	if words := e.words(); len(words) == 1 || field.MatchString(words[1]) || strings.HasPrefix(words[1], "--") {
		names = append(names, words[0], filepath.Base(words[0]))
	}
	return slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
}

func (e entry) command(documents []string) (argv []string, _ error) {
	for _, document := range documents {
		info, err := os.Stat(document)
		program := err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || strings.HasSuffix(document, ".desktop"))
		if !isWebAddress(document) && (!filepath.IsAbs(document) || err != nil || program) {
			return nil, fault.New(fault.Forbidden, "%.100q is not passed to an application on the owner's own desktop", document).
				Try("Give only web addresses, and absolute paths of folders and documents that exist. Options and programs are refused.")
		}
	}
	for _, w := range e.words() {
		if !field.MatchString(w) {
			argv = append(argv, strings.ReplaceAll(w, "%%", "%"))
		} else if strings.ContainsAny(w, "fFuU") {
			argv, documents = append(argv, documents...), nil
		}
	}
	if len(documents) > 0 {
		return nil, fault.New(fault.InvalidArgument, "%s opens no documents", e["id"]).Try("Leave out args.")
	}
	return argv, nil
}
