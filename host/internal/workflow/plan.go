package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/schema"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func clone(p apitype.Plan) (copied apitype.Plan) {
	text, _ := json.Marshal(p) // A plan came from JSON, so it goes there and back.
	_ = json.Unmarshal(text, &copied)
	return copied
}

func parameter(p apitype.Plan, name string) int {
	return slices.IndexFunc(p.Parameters, func(q wire.Parameter) bool { return q.Name == name })
}

// use is what a text of a plan is for, which decides how a value goes into it.
type use int

const (
	asText use = iota
	asAddress
	asSelector
)

// eachText visits every text that may hold blanks.
func eachText(p *apitype.Plan, visit func(*string, use)) {
	target := func(t *wire.Target) {
		if t == nil {
			return
		}
		for _, text := range []*string{&t.Window, &t.Name, &t.Label, &t.Row} {
			visit(text, asText)
		}
		for _, list := range [][]string{t.Frames, t.Ancestors} {
			for i := range list {
				visit(&list[i], asText)
			}
		}
		visit(&t.Selector, asSelector)
	}
	visit(&p.StartURL, asAddress)
	for i := range p.Steps {
		s, value := &p.Steps[i], asText
		if s.Action == "navigate" {
			value = asAddress
		}
		visit(&s.Value, value)
		target(s.Target)
		target(s.To)
	}
	for i := range p.Checks {
		visit(&p.Checks[i].Text, asText)
		target(p.Checks[i].Target)
	}
	for i := range p.Outputs {
		target(&p.Outputs[i].Target)
	}
}

// escape keeps a value text where it stands for part of an address or a selector.
func escape(text string, u use, name, value string) string {
	switch {
	case u == asAddress && text != blank.For(name):
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	case u == asSelector:
		var escaped strings.Builder
		for _, r := range value {
			fmt.Fprintf(&escaped, `\%06x`, r)
		}
		return escaped.String()
	}
	return value
}

// Fill returns the plan with the inputs in its blanks.
func Fill(p apitype.Plan, inputs map[string]string) apitype.Plan {
	p = clone(p)
	eachText(&p, func(text *string, u use) {
		*text = blank.Fill(*text, func(name string) string { return escape(*text, u, name, inputs[name]) })
	})
	return p
}

// used lists the parameters that the plan's texts name.
func used(p apitype.Plan) (names []string) {
	eachText(&p, func(text *string, _ use) { names = append(names, blank.Names(*text)...) })
	return names
}

// Names lists a plan's parameters, for a message.
func Names(p apitype.Plan) string {
	names := make([]string, len(p.Parameters))
	for i, q := range p.Parameters {
		names[i] = q.Name
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// Inputs checks a run's inputs, whose names may be spelt as labels, and returns them by their parameters' names.
func Inputs(p apitype.Plan, given map[string]string) (map[string]string, error) {
	refuse := func(format string, args ...any) (map[string]string, error) {
		return nil, fault.New(fault.InvalidArgument, format, args...).Try("Give one value for each parameter: %s.", Names(p))
	}
	inputs := map[string]string{}
	for _, label := range slices.Sorted(maps.Keys(given)) {
		name := blank.Name(label)
		if _, twice := inputs[name]; twice {
			return refuse("%s is given twice", name)
		}
		if parameter(p, name) < 0 {
			return refuse("the workflow has no parameter %.60q", label)
		}
		if err := fault.CheckLength(name, given[label], limits.TypeCharacters); err != nil {
			return nil, err
		}
		inputs[name] = given[label]
	}
	for _, q := range p.Parameters {
		if inputs[q.Name] == "" && !slices.Contains(p.Optional, q.Name) {
			return nil, fault.New(fault.InvalidArgument, "%s has no value", q.Name).
				Try("Give one for each parameter (%s). The owner can let one be empty with `teach edit --optional %s`.", Names(p), q.Name)
		}
	}
	return inputs, nil
}

func checkSize(p apitype.Plan) error {
	if text, _ := json.Marshal(p); len(text) > limits.WorkflowBytes || len(p.Steps) > limits.WorkflowSteps {
		return fault.New(fault.TooLarge, "a workflow has at most %d steps and %d bytes", limits.WorkflowSteps, limits.WorkflowBytes).Try("Split the task into several.")
	}
	return nil
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgument, format, args...).Try("`computer-mcp teach show ID --json` gives the workflow in the right form.")
}

// Validate refuses a plan that could not run.
func Validate(p apitype.Plan) error { return validate(p, limits.WorkflowParameters) }

func validate(p apitype.Plan, parameters int) error {
	if p.Title == "" || p.Goal == "" || strings.ContainsAny(p.Title, "\r\n") {
		return invalid("a workflow needs a one-line title and a goal").Try("Name the task, and say what it achieves.")
	}
	if len(p.Parameters) > parameters || max(len(p.Outputs), len(p.Checks)) > limits.WorkflowParameters {
		return invalid("a workflow has at most %d parameters, and as many outputs and checks", limits.WorkflowParameters).Try("Turn parameters that never change into fixed values.")
	}
	// The tags that check a tool's arguments check a plan's enums too.
	p.Parameters, p.Steps = append([]wire.Parameter{}, p.Parameters...), append([]wire.TaughtStep{}, p.Steps...)
	text, _ := json.Marshal(p)
	_, shape := schema.Of(reflect.TypeFor[apitype.Plan]()).Decode(text, new(apitype.Plan))
	return cmp.Or(checkSize(p), shape, fault.CheckLength("the title", p.Title, limits.LabelLength), validateNames(p), validateSteps(p))
}

func validateNames(p apitype.Plan) error {
	for i, q := range p.Parameters {
		if q.Name == "" || q.Name != blank.Name(q.Name) || parameter(p, q.Name) != i {
			return invalid("%.60q cannot name a parameter", q.Name).Try("Give each a name of its own, in lower-case letters, digits and underscores.")
		}
	}
	for _, name := range append(used(p), p.Optional...) {
		if parameter(p, name) < 0 {
			return invalid("%.60s is used, but is not a parameter", blank.For(name)).Try("The parameters are: %s.", Names(p))
		}
	}
	for i, o := range p.Outputs {
		if o.Name == "" || o.Name != blank.Name(o.Name) || slices.IndexFunc(p.Outputs, func(other apitype.Output) bool { return other.Name == o.Name }) != i {
			return invalid("%.60q cannot name an output", o.Name).Try("Give each a name of its own, in lower-case letters, digits and underscores.")
		}
		if _, err := regexp.Compile(o.Pattern); err != nil {
			return invalid("the pattern of %s: %v", o.Name, err).Try("Give a regular expression in Go's syntax.")
		}
	}
	return nil
}

func validateSteps(p apitype.Plan) error {
	for i, s := range p.Steps {
		var lacks string
		switch {
		case s.Target == nil && slices.Contains([]string{"click", "hover", "select", "check", "uncheck", "upload", "drag"}, s.Action):
			lacks = "a target"
		case s.Value == "" && slices.Contains([]string{"open", "navigate", "upload"}, s.Action):
			lacks = "a value"
		case s.Action == "key" && s.Key == "":
			lacks = "a key"
		case s.Action == "drag" && s.To == nil:
			lacks = "a place to end (to)"
		}
		if lacks != "" {
			return invalid("step %d (%s) needs %s", i+1, s.Action, lacks)
		}
	}
	for i, c := range p.Checks {
		if c.Kind == "element_present" && c.Target == nil || c.Kind != "element_present" && c.Text == "" {
			return invalid("check %d (%s) does not say what to look for", i+1, c.Kind)
		}
	}
	return nil
}
