package workflow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// apply returns the plan with the owner's edit made.
func apply(p apitype.Plan, e apitype.WorkflowEdit, outputs []apitype.Output) (apitype.Plan, error) {
	if e.Plan != nil {
		p = clone(*e.Plan)
	}
	wasUsed := used(p)
	if e.StartURL != nil {
		p.StartURL = *e.StartURL
		for _, name := range blank.Names(p.StartURL) {
			declare(&p, name, "Part of the start URL")
		}
	}
	renamed, err := byParameter(p, e.Rename)
	if err != nil {
		return p, err
	}
	for old, name := range renamed {
		renamed[old] = blank.Name(name)
	}
	rename(&p, renamed)
	if err := cmp.Or(fix(&p, e.Fix), useSecrets(&p, e.Secrets)); err != nil {
		return p, err
	}
	for _, asked := range e.Parameterize {
		if err := parameterize(&p, asked); err != nil {
			return p, err
		}
	}
	for _, name := range e.Optional {
		p.Optional = append(p.Optional, blank.Name(name))
	}
	p.Optional = slices.Compact(slices.Sorted(slices.Values(p.Optional)))
	p.Checks = append(p.Checks, e.Checks...)
	for _, o := range outputs {
		o.Name = blank.Name(o.Name)
		p.Outputs = append(slices.DeleteFunc(p.Outputs, func(old apitype.Output) bool { return old.Name == o.Name }), o)
	}
	for _, number := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(e.RemoveSteps)))) {
		if _, err := step(&p, number); err != nil {
			return p, err
		}
		p.Steps = slices.Delete(p.Steps, number-1, number)
	}
	// A parameter goes with the last text that used it.
	stillUsed := used(p)
	for _, name := range wasUsed {
		if name = cmp.Or(renamed[name], name); !slices.Contains(stillUsed, name) {
			drop(&p, name)
		}
	}
	return p, nil
}

func step(p *apitype.Plan, number int) (*wire.TaughtStep, error) {
	if number < 1 || number > len(p.Steps) {
		return nil, invalid("there is no step %d", number).Try("The steps are numbered from 1 to %d.", len(p.Steps))
	}
	return &p.Steps[number-1], nil
}

// byParameter returns the values under their parameters' exact names.
func byParameter(p apitype.Plan, values map[string]string) (map[string]string, error) {
	exact := map[string]string{}
	for _, label := range slices.Sorted(maps.Keys(values)) {
		if parameter(p, blank.Name(label)) < 0 {
			return nil, invalid("the workflow has no parameter %.60q", label).Try("The parameters are: %s.", Names(p))
		}
		exact[blank.Name(label)] = values[label]
	}
	return exact, nil
}

func declare(p *apitype.Plan, name, description string) {
	if parameter(*p, name) < 0 {
		p.Parameters = append(p.Parameters, wire.Parameter{Name: name, Description: description})
	}
}

func drop(p *apitype.Plan, name string) {
	p.Parameters = slices.DeleteFunc(p.Parameters, func(q wire.Parameter) bool { return q.Name == name })
	p.Optional = slices.DeleteFunc(p.Optional, func(optional string) bool { return optional == name })
}

// rename changes all the names at once, so that two can swap.
func rename(p *apitype.Plan, names map[string]string) {
	renamed := func(old string) string {
		if name, ok := names[old]; ok {
			return name
		}
		return old
	}
	eachText(p, func(text *string, _ use) {
		*text = blank.Rewrite(*text, func(old string) string { return blank.For(renamed(old)) })
	})
	for i := range p.Parameters {
		p.Parameters[i].Name = renamed(p.Parameters[i].Name)
	}
	for i := range p.Optional {
		p.Optional[i] = renamed(p.Optional[i])
	}
}

func fix(p *apitype.Plan, given map[string]string) error {
	values, err := byParameter(*p, given)
	eachText(p, func(text *string, u use) {
		*text = blank.Set(*text, func(name string) (string, bool) {
			value, fixed := values[name]
			return escape(*text, u, name, value), fixed
		})
	})
	for name := range values {
		drop(p, name)
	}
	return err
}

// useSecrets makes the steps that type exactly a parameter type a stored secret instead.
func useSecrets(p *apitype.Plan, given map[string]string) error {
	secrets, err := byParameter(*p, given)
	for name, key := range secrets {
		for i := range p.Steps {
			if s := &p.Steps[i]; s.Action == "type" && s.Value == blank.For(name) {
				s.Value, s.Secret = "", key
			}
		}
		if slices.Contains(used(*p), name) {
			return invalid("%s is used for more than filling a field, so a secret cannot take its place", name).Try("Edit the other steps first.")
		}
		drop(p, name)
	}
	return err
}

func parameterize(p *apitype.Plan, asked apitype.Parameterize) error {
	s, err := step(p, asked.Step)
	if err != nil {
		return err
	}
	parts := map[string]*string{"value": &s.Value}
	if s.Target != nil {
		parts["row"], parts["name"] = &s.Target.Row, &s.Target.Name
	}
	for _, part := range []string{"value", "row", "name"} {
		if text := parts[part]; text != nil && *text != "" && cmp.Or(asked.Part, part) == part {
			name := blank.Name(asked.Name)
			declare(p, name, "Such as "+quote(*text))
			*text = blank.For(name)
			if part != "value" {
				// The selector led to the one element that was shown.
				s.Target.Selector = ""
				if s.Target.ToldBy == "selector" {
					s.Target.ToldBy = ""
				}
			}
			return nil
		}
	}
	return invalid("step %d has no %s to turn into a parameter", asked.Step, cmp.Or(asked.Part, "text")).Try("Choose a step with a value, a row or a named target.")
}
