package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Values are a call's arguments after Decode has checked them.
type Values map[string]any

// Decode checks a caller's JSON and stores it in the struct that into points to.
// Models send null for an argument that they do not mean, and 3.0 for 3; both are accepted.
func (s *Schema) Decode(text []byte, into any) (Values, error) {
	var values map[string]any
	if len(bytes.TrimSpace(text)) > 0 {
		if err := json.Unmarshal(text, &values); err != nil {
			return nil, fault.New(fault.InvalidArgument, "the arguments are not a JSON object: %v", err).Try(`Write them as {"name": value}.`)
		}
	}
	if err := s.checkObject("", values); err != nil {
		return nil, err
	}
	clean, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	return values, json.Unmarshal(clean, into)
}

func (s *Schema) checkObject(path string, values map[string]any) error {
	maps.DeleteFunc(values, func(_ string, v any) bool { return v == nil })
	for _, name := range slices.Sorted(maps.Keys(values)) {
		member := s.Properties.find(name)
		if member == nil {
			return fault.New(fault.InvalidArgument, "there is no argument %.60q", path+name).
				Try("The arguments are: %s.", cmp.Or(strings.Join(s.Properties.names(), ", "), "none"))
		}
		if err := member.check(path+name, values[name]); err != nil {
			return err
		}
	}
	for _, name := range s.Required {
		if _, given := values[name]; !given {
			return fault.New(fault.InvalidArgument, "%s is required", path+name).Try("Give %s.", s.Properties.find(name).Wanted())
		}
	}
	return nil
}

func (s *Schema) check(path string, value any) error {
	fits := false
	switch v := value.(type) {
	case string:
		fits = s.Type == "string" && (len(s.Enum) == 0 || slices.Contains(s.Enum, v))
	case bool:
		fits = s.Type == "boolean"
	case float64:
		whole := v == math.Trunc(v) && math.Abs(v) < 1<<53
		fits = (s.Type == "number" || s.Type == "integer" && whole) && within(v, s.Minimum, s.Maximum)
	case []any:
		fits = s.Type == "array" && within(float64(len(v)), s.MinItems, s.MaxItems)
		for i := 0; fits && i < len(v); i++ {
			if err := s.Items.check(fmt.Sprintf("%s[%d]", path, i), v[i]); err != nil {
				return err
			}
		}
	case map[string]any:
		if s.Type == "object" {
			return s.checkObject(path+".", v)
		}
	}
	if fits {
		return nil
	}
	given, _ := json.Marshal(value)
	return fault.New(fault.InvalidArgument, "%s cannot be %.60s", path, given).Try("Give %s.", s.Wanted())
}

func within(n float64, low, high *float64) bool {
	return (low == nil || n >= *low) && (high == nil || n <= *high)
}

// Wanted says in words what the schema accepts.
func (s *Schema) Wanted() string {
	switch s.Type {
	case "string":
		if len(s.Enum) > 0 {
			return "one of: " + strings.Join(s.Enum, ", ")
		}
		return "a string"
	case "boolean":
		return "true or false"
	case "integer":
		return "a whole number" + span(s.Minimum, s.Maximum, "")
	case "number":
		return "a number" + span(s.Minimum, s.Maximum, "")
	case "array":
		return "an array" + span(s.MinItems, s.MaxItems, " items") + ", each " + s.Items.Wanted()
	}
	return "an object"
}

func span(low, high *float64, unit string) string {
	switch {
	case low != nil && high != nil && *low == *high:
		return fmt.Sprintf(" of %.10g%s", *low, unit)
	case low != nil && high != nil:
		return fmt.Sprintf(" of %.10g to %.10g%s", *low, *high, unit)
	case low != nil:
		return fmt.Sprintf(" of at least %.10g%s", *low, unit)
	case high != nil:
		return fmt.Sprintf(" of at most %.10g%s", *high, unit)
	}
	return ""
}
