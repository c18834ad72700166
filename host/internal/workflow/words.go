package workflow

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Words gives each step in plain words. They are what the owner reviews, so nothing that a step types or opens is left out.
func Words(p apitype.Plan) []string { return each(p.Steps, stepWords) }

func each[T any](items []T, say func(T) string) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = say(item)
	}
	return words
}

// quote shows a text on one line, and a lone parameter bare.
func quote(text string) string {
	if names := blank.Names(text); len(names) == 1 && text == blank.For(names[0]) {
		return text
	}
	return fmt.Sprintf("%q", text)
}

func stepWords(s wire.TaughtStep) string {
	target, value := TargetWords(s.Target), quote(s.Value)
	held := ""
	if len(s.Modifiers) > 0 {
		held = ", holding " + strings.Join(s.Modifiers, "+")
	}
	switch s.Action {
	case "open":
		return "Open the program " + value
	case "navigate":
		return "Go to " + value
	case "click":
		verb := cmp.Or(map[string]string{"right": "Right-click", "middle": "Middle-click"}[s.Button], map[int]string{2: "Double-click", 3: "Triple-click"}[s.Clicks], "Click")
		return verb + " " + target + held
	case "hover":
		return "Point at " + target
	case "type":
		if s.Secret != "" {
			value = "the secret " + quote(s.Secret)
		}
		if s.Insert || s.Target == nil {
			return "Type " + value + " into " + target
		}
		return "Fill " + target + " with " + value
	case "select":
		return "Choose " + value + " in " + target
	case "check":
		return "Tick " + target
	case "uncheck":
		return "Untick " + target
	case "upload":
		return "Attach " + value + " to " + target
	case "key":
		return "Press " + quote(s.Key) + " in " + target
	case "scroll":
		return "Scroll " + target + " " + s.Direction + held
	case "drag":
		return "Drag " + target + " to " + TargetWords(s.To) + held
	case "dialog":
		dialog := "the page's dialog"
		if s.Target != nil && s.Target.Name != "" {
			dialog += " " + quote(s.Target.Name)
		}
		if s.Dismiss {
			return "Dismiss " + dialog
		}
		return strings.TrimSuffix("Accept "+dialog+" with "+value, ` with ""`)
	case "focus_window":
		return "Switch to the window " + value
	}
	return "Switch to the tab " + value
}

// TargetWords names an element as a person would.
func TargetWords(t *wire.Target) string {
	if t == nil {
		return "the active window"
	}
	if cmp.Or(t.Role, t.Name, t.Label, t.Row, t.Selector) == "" {
		return "the window " + quote(cmp.Or(t.Window, t.App))
	}
	kind := cmp.Or(map[string]string{"textbox": "field", "searchbox": "field", "combobox": "drop-down", "menuitem": "menu item", "radio": "option", "generic": "element", "titlebar": "window button"}[t.Role], t.Role, "element")
	words := "the " + kind
	if name := cmp.Or(t.Name, t.Label); name != "" {
		words = "the " + quote(name) + " " + kind
	} else if t.Selector != "" {
		words += " " + quote(t.Selector)
	}
	if t.Row != "" {
		words += " in the row of " + quote(t.Row)
	}
	if t.Source != "page" && t.App != "" {
		words += " in " + t.App
	}
	return words
}

// CheckWords gives a check in plain words.
func CheckWords(c wire.Check) string {
	switch c.Kind {
	case "text_present":
		return "Check that the screen shows " + quote(c.Text)
	case "file_exists":
		return "Check that the file " + quote(c.Text) + " exists"
	}
	return "Check that there is " + TargetWords(c.Target)
}

// OutputWords gives an output in plain words.
func OutputWords(o apitype.Output) string {
	words := "Read " + o.Name + " from " + TargetWords(&o.Target)
	if o.Pattern != "" {
		words += ", keeping what matches " + o.Pattern
	}
	return words
}

// changes says how one plan differs from another.
func changes(before, after apitype.Plan) []string {
	found := []string{}
	for _, text := range [][3]string{
		{"title", before.Title, after.Title}, {"goal", before.Goal, after.Goal},
		{"procedure", before.Procedure, after.Procedure}, {"expected result", before.ExpectedResult, after.ExpectedResult},
		{"start URL", before.StartURL, after.StartURL}, {"list of parameters", Names(before), Names(after)},
		{"list of optional parameters", strings.Join(before.Optional, ", "), strings.Join(after.Optional, ", ")},
	} {
		switch text[1] {
		case text[2]:
		case "":
			found = append(found, fmt.Sprintf("The %s is now %q", text[0], text[2]))
		default:
			found = append(found, fmt.Sprintf("The %s was %q and is now %q", text[0], text[1], text[2]))
		}
	}
	return append(found, slices.Concat(
		listChanges("step", timeless(before.Steps), timeless(after.Steps), stepWords),
		listChanges("check", before.Checks, after.Checks, CheckWords),
		listChanges("output", before.Outputs, after.Outputs, OutputWords))...)
}

func timeless(steps []wire.TaughtStep) []wire.TaughtStep {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].AtSeconds = 0
	}
	return steps
}

// listChanges compares whole items, not their words, so that no change can hide behind the same sentence.
func listChanges[T any](kind string, before, after []T, words func(T) string) (found []string) {
	in := func(list []T, item T) bool {
		return slices.ContainsFunc(list, func(other T) bool { return reflect.DeepEqual(item, other) })
	}
	for i, j := 0, 0; i < len(before) || j < len(after); {
		old, fresh := i < len(before), j < len(after)
		switch {
		case old && fresh && reflect.DeepEqual(before[i], after[j]):
			i, j = i+1, j+1
		case old && fresh && !in(after[j:], before[i]) && !in(before[i:], after[j]):
			was := "was: " + words(before[i])
			if words(before[i]) == words(after[j]) {
				was = "its details differ"
			}
			found = append(found, fmt.Sprintf("Changed %s %d: %s (%s)", kind, j+1, words(after[j]), was))
			i, j = i+1, j+1
		case !fresh || old && !in(after[j:], before[i]):
			found = append(found, fmt.Sprintf("Removed %s: %s", kind, words(before[i])))
			i++
		default:
			found = append(found, fmt.Sprintf("Added %s %d: %s", kind, j+1, words(after[j])))
			j++
		}
	}
	return found
}
