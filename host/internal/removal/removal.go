// Package removal finds the files that a shell command says it removes. It reads the command and runs nothing,
// so it does not see what a script or a program removes.
package removal

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Computed stands for the part of a path that is known only when the command runs.
const Computed = "…"

// deepest is how many shells inside shells are read.
const deepest = 4

// Removal is one path, as the command gives it, and the program that removes it.
type Removal struct{ Program, Path string }

// Find returns a command's removals. It is not understood if it has bad syntax, though its earlier lines may still run.
func Find(command string) (found []Removal, understood bool) {
	var f finder
	f.script(command, 0)
	return f.found, !f.failed
}

type finder struct {
	found  []Removal
	failed bool
}

func (f *finder) script(text string, depth int) {
	if depth > deepest {
		f.failed = true
		return
	}
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			f.failed = true
			continue
		}
		syntax.Walk(statement, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.CallExpr); ok {
				words := make([]string, len(call.Args))
				for i, word := range call.Args {
					words[i] = literal(word.Parts, false)
				}
				f.command(words, depth)
			}
			return true
		})
	}
}

// literal is a word without its quotes.
func literal(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if p.Value[i] == '\\' && i+1 < len(p.Value) && (!quoted || strings.IndexByte("$`\"\\", p.Value[i+1]) >= 0) {
					i++
				}
				text.WriteByte(p.Value[i])
			}
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(p.Parts, true))
		default:
			text.WriteString(Computed)
		}
	}
	return text.String()
}

func (f *finder) command(words []string, depth int) {
	if len(words) == 0 {
		return
	}
	program, args := path.Base(words[0]), words[1:]
	switch program {
	case "rm", "rmdir", "unlink", "trash", "trash-put":
		f.add(program, operands(args))
	case "shred":
		f.add(program, operands(args, "-n", "-s"))
	case "gio", "git":
		rest := operands(args, "-C", "-c", "-e")
		dry := slices.ContainsFunc(args, func(a string) bool { return a == "--cached" || a == "--dry-run" || a == "-n" })
		if len(rest) > 0 && !dry && slices.Contains([]string{"git rm", "git clean", "gio trash", "gio remove"}, program+" "+rest[0]) {
			f.add(program+" "+rest[0], orHere(rest[1:]))
		}
	case "rsync":
		if rest := operands(args); len(rest) > 0 && slices.ContainsFunc(args, func(a string) bool { return strings.HasPrefix(a, "--del") }) {
			f.add("rsync --delete", []string{Computed})
		}
	case "find":
		f.find(args, depth)
	case "eval":
		f.script(strings.Join(args, " "), depth+1)
	case "bash", "sh", "dash", "zsh":
		if i := slices.IndexFunc(args, func(a string) bool { return isOption(a) && a[1] != '-' && strings.Contains(a, "c") }); i >= 0 && i+1 < len(args) {
			f.script(args[i+1], depth+1)
		}
	case "xargs":
		if inner := wrapped(args, "-n", "-I", "-P", "-L", "-d", "-a", "-s", "-E"); inner != nil {
			f.command(append(slices.Clone(inner), Computed), depth)
		}
	case "timeout":
		if inner := wrapped(args, "-k", "-s"); inner != nil {
			f.command(inner[1:], depth)
		}
	case "sudo", "doas", "env":
		f.command(wrapped(args, "-u", "-g", "-C"), depth)
	case "command", "exec", "nohup", "setsid", "nice", "ionice", "stdbuf", "time", "busybox":
		f.command(wrapped(args, "-n", "-c"), depth)
	}
}

func (f *finder) find(args []string, depth int) {
	args = slices.DeleteFunc(slices.Clone(args), func(a string) bool { return a == "-L" || a == "-H" || a == "-P" })
	end := slices.IndexFunc(args, func(a string) bool { return isOption(a) || a == "(" || a == "!" })
	if end < 0 {
		return
	}
	var inner finder
	if i := slices.IndexFunc(args, func(a string) bool { return strings.HasPrefix(a, "-exec") || strings.HasPrefix(a, "-ok") }); i >= 0 {
		inner.command(args[i+1:], depth)
	}
	if f.failed = f.failed || inner.failed; inner.found != nil || slices.Contains(args, "-delete") {
		f.add("find", orHere(args[:end]))
	}
}

func (f *finder) add(program string, paths []string) {
	for _, p := range paths {
		if p == "{}" {
			p = Computed
		}
		f.found = append(f.found, Removal{program, p})
	}
}

func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// operands drops the options, and the word after each of those that take a value.
func operands(args []string, valued ...string) (rest []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "--":
			return append(rest, args[i+1:]...)
		case slices.Contains(valued, args[i]):
			i++
		case !isOption(args[i]):
			rest = append(rest, args[i])
		}
	}
	return rest
}

// wrapped returns the command that follows a wrapper's own options and variables.
func wrapped(args []string, valued ...string) []string {
	for i := 0; i < len(args); i++ {
		if slices.Contains(valued, args[i]) {
			i++
		} else if !isOption(args[i]) && !strings.Contains(args[i], "=") {
			return args[i:]
		}
	}
	return nil
}
