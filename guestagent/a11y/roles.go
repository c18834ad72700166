package a11y

import "github.com/computer-mcp/computer-mcp/guestagent/element"

// role is a value of AtspiRole.
type role uint32

// The roles that are read in a way of their own.
const (
	roleCheckBox   role = 7
	roleComboBox   role = 11
	roleFiller     role = 20
	roleMenu       role = 33
	roleMenuBar    role = 34
	rolePageTab    role = 37
	rolePassword   role = 40
	rolePopupMenu  role = 41
	roleScrollBar  role = 48
	roleScrollPane role = 49
	roleSeparator  role = 50
	roleTable      role = 55
	roleCell       role = 56
	roleTerminal   role = 60
	roleTreeTable  role = 66
	roleViewport   role = 68
	roleRow        role = 90
)

// kind says how the objects of a role are read.
type kind uint8

const (
	layout  kind = iota // Only its children matter, unless it has a name.
	group               // Listed above its children.
	control             // Acted on; takes the name of a label inside it.
	field               // Holds text; takes the name of a label beside it.
	gauge               // Holds a number.
	words               // Text to read.
	picture             // Pixels that may hold text.
)

type roleInfo struct {
	aria string
	kind kind
}

// roles gives the ARIA word for each role. Those left out are layout.
var roles = [...]roleInfo{
	1: {"text", words}, 2: {"alert", group}, 5: {"calendar", picture}, 6: {"canvas", picture},
	roleCheckBox: {"checkbox", control}, 8: {"menuitemcheckbox", control}, 10: {"columnheader", control},
	roleComboBox: {"combobox", control}, 13: {"listitem", control}, 18: {"canvas", picture},
	26: {"img", picture}, 27: {"img", picture}, 29: {"text", words}, 31: {"list", group}, 32: {"listitem", control},
	roleMenu: {"menu", control}, roleMenuBar: {"menubar", group}, 35: {"menuitem", control},
	rolePageTab: {"tab", control}, 38: {"tablist", group}, rolePassword: {"textbox", field}, rolePopupMenu: {"menu", group},
	42: {"progressbar", gauge}, 43: {"button", control}, 44: {"radio", control}, 45: {"menuitemradio", control},
	47: {"rowheader", control}, 51: {"slider", gauge}, 52: {"spinbutton", field}, 54: {"status", group},
	roleTable: {"table", group}, roleCell: {"cell", control}, 57: {"columnheader", control}, 58: {"rowheader", control},
	roleTerminal: {"terminal", field}, 61: {"textbox", field}, 62: {"button", control}, 63: {"toolbar", group},
	64: {"tooltip", group}, 65: {"tree", group}, roleTreeTable: {"table", group}, 67: {"canvas", picture},
	73: {"paragraph", field}, 77: {"textbox", field}, 79: {"textbox", field}, 80: {"img", picture}, 81: {"text", words},
	83: {"heading", field}, 88: {"link", control}, roleRow: {"row", group}, 91: {"treeitem", control}, 98: {"listbox", group},
	101: {"alert", group}, 102: {"alert", group}, 103: {"meter", gauge}, 107: {"video", picture}, 116: {"text", words},
	129: {"button", control}, 130: {"switch", control},
}

func (r role) info() roleInfo {
	if int(r) < len(roles) {
		return roles[r]
	}
	return roleInfo{}
}

// states is a set of AtspiStateType.
type states uint64

const (
	active        states = 1 << 1
	checked       states = 1 << 4
	defunct       states = 1 << 6
	editable      states = 1 << 7
	expandable    states = 1 << 9
	expanded      states = 1 << 10
	focused       states = 1 << 12
	iconified     states = 1 << 15
	modal         states = 1 << 16
	pressed       states = 1 << 20
	selectable    states = 1 << 22
	selected      states = 1 << 23
	sensitive     states = 1 << 24
	showing       states = 1 << 25
	vertical      states = 1 << 29
	indeterminate states = 1 << 32
	required      states = 1 << 33
	invalid       states = 1 << 36
)

func (s states) has(all states) bool { return s&all == all }

func (s states) shared(r role) (shared element.States) {
	add := func(state element.States, when bool) {
		if when {
			shared |= state
		}
	}
	info := r.info()
	add(element.Focused, s.has(focused))
	add(element.Disabled, !s.has(sensitive) && info.kind != words)
	add(element.Checked, s.has(checked))
	add(element.Mixed, s.has(indeterminate))
	add(element.Selected, s.has(selected))
	add(element.Expanded, s.has(expanded))
	add(element.Collapsed, s.has(expandable) && !s.has(expanded))
	add(element.Pressed, s.has(pressed))
	add(element.Required, s.has(required))
	add(element.Invalid, s.has(invalid))
	add(element.ReadOnly, info.aria == "textbox" && !s.has(editable))
	add(element.Password, r == rolePassword)
	return shared
}
