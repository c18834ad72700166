package a11y

import (
	"image"
	"testing"
)

func TestAFieldTakesTheLabelThatAPersonWouldRead(t *testing.T) {
	const roleLabel, roleText, roleButton role = 29, 61, 43
	at := func(r role, name string, x, y int) *node {
		return &node{role: r, name: name, box: image.Rect(x, y, x+80, y+24)}
	}
	for name, c := range map[string]struct {
		others []*node
		want   string
	}{
		"left":                {[]*node{at(roleLabel, "City:", 310, 100)}, "City"},
		"left before above":   {[]*node{at(roleLabel, "Address", 400, 70), at(roleLabel, "City", 200, 100)}, "City"},
		"above":               {[]*node{at(roleLabel, "City", 400, 70)}, "City"},
		"right, as in Arabic": {[]*node{at(roleLabel, "المدينة", 490, 100)}, "المدينة"},
		"another's label":     {[]*node{at(roleLabel, "Zip", 200, 100), at(roleText, "", 300, 100)}, "placeholder"},
		"too far above":       {[]*node{at(roleLabel, "Title", 400, 10)}, "placeholder"},
		"a button's caption":  {[]*node{{role: roleButton, box: image.Rect(300, 100, 390, 124), children: []*node{at(roleLabel, "Go", 305, 100)}}}, "placeholder"},
		"a message":           {[]*node{at(roleLabel, "The file has been changed by another program. Reload it?", 400, 70)}, "placeholder"},
	} {
		field := at(roleText, "", 400, 100)
		field.hint = "placeholder"
		if nameControls(&node{children: append(c.others, field)}); field.name != c.want {
			t.Errorf("%s: named %q, want %q", name, field.name, c.want)
		}
	}
}
