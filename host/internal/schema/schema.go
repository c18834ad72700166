// Package schema derives three things from the tags of one argument struct: its JSON Schema,
// the check of a caller's JSON, and the summary that may go into the audit log.
//
//	json:"name,omitempty"  the argument's name; without omitempty it is required
//	doc:"…"                its description
//	enum:"a,b"             the strings that it may be, or that its items may be
//	min:"0" max:"9"        the range of a number, or of an array's length
//	log:"keep"             a string that the audit log may hold; any other is logged as its length
//	log:"…"                a string that the log may hold part of: see Summary
//
// Schemas keep to what every MCP client accepts: single types, no unions and no references.
package schema

import (
	"reflect"
	"strconv"
	"strings"
)

// Schema is the JSON Schema of one value.
type Schema struct {
	Type        string     `json:"type"`
	Description string     `json:"description,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Minimum     *float64   `json:"minimum,omitempty"`
	Maximum     *float64   `json:"maximum,omitempty"`
	MinItems    *float64   `json:"minItems,omitempty"`
	MaxItems    *float64   `json:"maxItems,omitempty"`
	Items       *Schema    `json:"items,omitempty"`
	Properties  Properties `json:"properties,omitzero"`
	Required    []string   `json:"required,omitempty"`

	log string
}

// Of returns the schema of a struct type. A field tagged doc:"-" has its own fields' descriptions left out,
// for a struct that another tool already describes.
func Of(t reflect.Type) *Schema { return describe(t, "", true) }

func describe(t reflect.Type, tag reflect.StructTag, docs bool) *Schema {
	s := &Schema{log: tag.Get("log")}
	if doc := tag.Get("doc"); doc == "-" {
		docs = false
	} else if docs {
		s.Description = doc
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t.Kind() {
	case reflect.String:
		s.Type, s.Enum = "string", strings.FieldsFunc(tag.Get("enum"), func(r rune) bool { return r == ',' })
	case reflect.Bool:
		s.Type = "boolean"
	case reflect.Int, reflect.Int64:
		s.Type, s.Minimum, s.Maximum = "integer", number(tag, "min"), number(tag, "max")
	case reflect.Float64:
		s.Type, s.Minimum, s.Maximum = "number", number(tag, "min"), number(tag, "max")
	case reflect.Slice:
		s.Type, s.MinItems, s.MaxItems = "array", number(tag, "min"), number(tag, "max")
		s.Items = describe(t.Elem(), tag, docs)
		s.Items.Description, s.Items.Minimum, s.Items.Maximum = "", nil, nil
	case reflect.Struct:
		s.Type, s.Properties = "object", Properties{}
		for _, field := range reflect.VisibleFields(t) {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" || name == "-" {
				continue
			}
			s.Properties = append(s.Properties, Property{name, describe(field.Type, field.Tag, docs)})
			if options == "" {
				s.Required = append(s.Required, name)
			}
		}
	default:
		panic("schema: a tool cannot take a " + t.String())
	}
	return s
}

func number(tag reflect.StructTag, key string) *float64 {
	text, ok := tag.Lookup(key)
	if !ok {
		return nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic("schema: " + err.Error())
	}
	return &n
}
