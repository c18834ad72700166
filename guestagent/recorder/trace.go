package recorder

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const blankPage = "about:blank"

// sofar compiles a copy, so that the field that is being typed in is in the trace and stays open.
func (t *take) sofar(ctx context.Context) wire.Trace {
	c := *t
	c.entries, c.values = nil, nil
	values := map[*value]*value{}
	for _, v := range t.values {
		values[v] = new(*v)
		values[v].others = slices.Clone(v.others)
		c.values = append(c.values, values[v])
	}
	for _, e := range t.entries {
		e = new(*e)
		e.input = values[e.input]
		c.entries = append(c.entries, e)
	}
	if y := t.typing; y != nil && slices.Contains(t.entries, y.entry) {
		visit := *y
		visit.entry = c.entries[slices.Index(t.entries, y.entry)]
		c.commit(&visit, t.content(ctx, y), y.scene)
	}
	return c.compile()
}

// clean returns the entries that a replay needs.
func clean(entries []*entry) (kept []*entry) {
	for _, e := range entries {
		if e.Action == "" || e.idle && e.Expect == "" && (e.To == nil || e.To.At != nil) {
			continue
		}
		// A step that finds its own element needs no Tab to take the keyboard there, nor its window brought forward.
		for len(kept) > 0 && e.handle.Key != nil {
			last := kept[len(kept)-1]
			passes := last.Action == "key" && onlyTabs(last.Key) && (e.handle.Source == element.Page || e.Action != "key")
			if !passes && last.Action != "focus_window" && (last.Action != "click" || !last.idle || last.handle != e.handle || e.Action != "type") {
				break
			}
			kept = kept[:len(kept)-1]
		}
		if !corrects(kept, e) && !repeats(kept, e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func onlyTabs(keys string) bool {
	return !slices.ContainsFunc(strings.Fields(keys), func(key string) bool { return !meaning.Is(key, "tab shift+tab") })
}

// corrects reports whether a step only returns to a field of the form that is being filled. The first visit then stands for both.
func corrects(kept []*entry, e *entry) bool {
	for _, earlier := range slices.Backward(kept) {
		if e.Action != "type" || e.input == nil || e.Insert || !meaning.Is(earlier.Action, "type scroll") {
			return false
		}
		if earlier.input == e.input && earlier.handle == e.handle {
			return true
		}
	}
	return false
}

// repeats folds a key into the same key before it.
func repeats(kept []*entry, e *entry) bool {
	if len(kept) == 0 || e.Action != "key" || !meaning.Is(e.Key, "up down left right pageup pagedown") {
		return false
	}
	last := kept[len(kept)-1]
	same := last.Action == "key" && last.Key == e.Key && last.handle == e.handle && last.Expect+e.Expect == "" && last.Steps < 100
	if same {
		kept[len(kept)-1] = new(*last)
		kept[len(kept)-1].Steps = max(last.Steps, 1) + 1
	}
	return same
}

// compile makes the trace, in which no value remains.
func (t *take) compile() wire.Trace {
	trace := wire.Trace{Parameters: []wire.Parameter{}, Steps: []wire.TaughtStep{}}
	note := func(format string, args ...any) { trace.Notes = append(trace.Notes, fmt.Sprintf(format, args...)) }
	entries := clean(t.entries)
	// Whatever only leads up to the first address is done by going there.
	start := ""
	if i := slices.IndexFunc(entries, func(e *entry) bool {
		return e.Key != "ctrl+t" && e.Action != "focus_window" && (e.Action != "open" || e.Value != "chromium")
	}); i >= 0 && entries[i].Action == "navigate" {
		start, entries = entries[i].Value, entries[i+1:]
	} else if i >= 0 && entries[i].url != "" && entries[i].Action != "switch_tab" {
		start, entries = entries[i].url, entries[i:]
	}
	if len(entries) > limits.WorkflowSteps || t.overflowed {
		entries = entries[:min(len(entries), limits.WorkflowSteps)]
		note("Only the first %d steps were kept. Teach the task in parts.", len(entries))
	}
	trace.Parameters = t.name(entries)
	if len(trace.Parameters) > limits.WorkflowParameters {
		note("There are %d parameters, and a workflow may have %d. Give some a fixed value.", len(trace.Parameters), limits.WorkflowParameters)
	}
	if trace.StartURL = t.startURL(start); trace.StartURL != "" && scene.Address(start) != start {
		note("The start URL had a query or a fragment, which is never recorded. Add it if the page needs it.")
	}
	known := t.digest()
	for i, e := range entries {
		step, doubt := t.step(e, known)
		if trace.Steps = append(trace.Steps, step); doubt != "" {
			note("Step %d: %s.", i+1, doubt)
		}
	}
	for i := range trace.Steps {
		// Only a list from which the value then picks is worth waiting for.
		if step := &trace.Steps[i]; step.Action == "type" && !slices.ContainsFunc(trace.Steps[i+1:min(i+2, len(trace.Steps))], func(next wire.TaughtStep) bool {
			return next.Target != nil && step.Value != "" && (strings.Contains(next.Target.Row+next.Target.Name, step.Value) || next.Key == "down")
		}) {
			step.Expect = ""
		}
	}
	for _, e := range t.entries {
		if e.Action == "" && e.Target == nil && e.doubt != "" {
			note("At %.0f s %s.", e.AtSeconds, e.doubt)
		}
	}
	return trace
}

func (t *take) startURL(url string) string {
	if url = scene.Address(url); url == blankPage {
		return ""
	}
	return t.hide(url, place{})
}

// name calls each value after its field.
func (t *take) name(entries []*entry) []wire.Parameter {
	const longest = 40
	parameters := []wire.Parameter{}
	names := map[*value]string{}
	taken := func(name string) bool {
		return slices.ContainsFunc(parameters, func(p wire.Parameter) bool { return p.Name == name })
	}
	for _, e := range entries {
		if e.input == nil || names[e.input] != "" {
			continue
		}
		label := t.hide(cmp.Or(e.Target.Name, e.Target.Label), place{when: e.when, own: e.input})
		label = strings.Trim(blank.Fill(label, func(string) string { return "" }), " :*")
		base, description := "text", "The text to type"
		if e.Action == "upload" {
			base, description = "file", "The path of the file to attach"
		}
		if name := []rune(blank.Name(label)); len(name) > 0 {
			base, description = strings.Trim(string(name[:min(len(name), longest)]), "_"), fmt.Sprintf("%s for “%.100s”", description, label)
		}
		name := base
		for n := 2; taken(name); n++ {
			name = fmt.Sprint(base, "_", n)
		}
		names[e.input], parameters = name, append(parameters, wire.Parameter{Name: name, Description: description})
	}
	for v, name := range names {
		v.name = name
	}
	return parameters
}
