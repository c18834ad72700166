package schema

import (
	"encoding/json"
	"strconv"
)

// Property is one named member of an object.
type Property struct {
	Name string
	*Schema
}

// Properties keeps an object's members in the order of their declaration, which is the order that a model reads.
type Properties []Property

// MarshalJSON writes the members as one object.
func (ps Properties) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, p := range ps {
		value, err := json.Marshal(p.Schema)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(strconv.AppendQuote(out, p.Name), ':'), value...)
	}
	return append(out, '}'), nil
}

func (ps Properties) find(name string) *Schema {
	for _, p := range ps {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

func (ps Properties) names() []string {
	names := make([]string, len(ps))
	for i, p := range ps {
		names[i] = p.Name
	}
	return names
}
