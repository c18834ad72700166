package wire

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/link"
)

const (
	// Act performs one action and waits for the screen to settle. Cancelling the call stops the action
	// and releases what it held.
	Act link.Method[Step, Outcome] = "desktop.act"
	// CheckActions fails, naming the action, if any of them is malformed. It sends no input.
	CheckActions link.Method[[]Action, link.None] = "desktop.check"
	// ReleaseInput releases every key and button that is held.
	ReleaseInput link.Method[link.None, link.None] = "desktop.release"
)

// The values of Action.Action.
const (
	ActionClick          = "click"
	ActionMove           = "move"
	ActionDrag           = "drag"
	ActionScroll         = "scroll"
	ActionMouseDown      = "mouse_down"
	ActionMouseUp        = "mouse_up"
	ActionType           = "type"
	ActionKey            = "key"
	ActionHoldKey        = "hold_key"
	ActionWait           = "wait"
	ActionFocusWindow    = "focus_window"
	ActionClipboardRead  = "clipboard_read"
	ActionClipboardWrite = "clipboard_write"
)

// Action is the arguments of desktop_action. Coordinates are in screenshot pixels.
type Action struct {
	Action     string   `json:"action" enum:"click,move,drag,scroll,mouse_down,mouse_up,type,key,hold_key,wait,focus_window,clipboard_read,clipboard_write"`
	X          *int     `json:"x,omitempty" doc:"Screenshot pixels. Default: where the pointer is"`
	Y          *int     `json:"y,omitempty"`
	Ref        string   `json:"ref,omitempty" log:"keep" doc:"Element from desktop_read, in place of x and y"`
	ToX        *int     `json:"toX,omitempty" doc:"End of a drag"`
	ToY        *int     `json:"toY,omitempty"`
	Button     string   `json:"button,omitempty" enum:"left,middle,right,back,forward"`
	Clicks     int      `json:"clicks,omitempty" min:"1" max:"3"`
	Modifiers  []string `json:"modifiers,omitempty" log:"keep" doc:"Held meanwhile: ctrl, shift, alt, super"`
	Direction  string   `json:"direction,omitempty" enum:"up,down,left,right"`
	Steps      int      `json:"steps,omitempty" min:"1" max:"100" doc:"Wheel notches (3), or presses of a key (1)"`
	Text       *string  `json:"text,omitempty" doc:"For type (clicks x, y or ref first, if given) and clipboard_write"`
	Secret     string   `json:"secret,omitempty" log:"keep" doc:"type: a name from computer_info, in place of text"`
	Key        string   `json:"key,omitempty" log:"key" doc:"Such as enter, ctrl+a, F5; spaces separate a sequence"`
	Ms         *int     `json:"ms,omitempty" min:"0" max:"50000" doc:"How long to wait or hold; with waitFor, its timeout"`
	Window     string   `json:"window,omitempty" doc:"Part of a title, or an id, for focus_window"`
	WaitFor    string   `json:"waitFor,omitempty" doc:"Afterwards, wait until this text is on screen"`
	Screenshot *bool    `json:"screenshot,omitempty" doc:"Default true"`
}

// Step is an action and the time that it has.
type Step struct {
	Action Action `json:"action"`
	// Time is what is left of the caller's call. Zero allows limits.ActionTime.
	Time time.Duration `json:"time,omitempty"`
	// Secret is the one that the action names. With Replace it takes the place of all that the field holds.
	Secret  *Secret `json:"secret,omitempty"`
	Replace bool    `json:"replace,omitempty"`
}

// Looks reports whether the action only looks, and so needs neither lease nor consent.
func (a Action) Looks() bool { return a.Action == ActionWait || a.Action == ActionClipboardRead }

// WantsImage reports whether the caller asked for the settled screen.
func (a Action) WantsImage() bool { return a.Screenshot == nil || *a.Screenshot }

// Outcome is what an action caused. Its image is the settled screen, and is empty if nothing changed.
type Outcome struct {
	Image
	Effect
	Witnessed
}

// Effect is the part of an Outcome that is told in words.
type Effect struct {
	// Changed is whether the screen differs from how it was before the action.
	Changed bool `json:"changed"`
	// Settled is false if something was still drawing or working when the wait ended.
	Settled bool `json:"settled"`
	// Text is the clipboard, for clipboard_read.
	Text *string `json:"text,omitempty"`
	// Window is the window that focus_window chose.
	Window *Window `json:"window,omitempty"`
	// Verified is whether the field holds the typed text. It is absent if the field cannot be read.
	Verified *bool `json:"verified,omitempty"`
	// Note explains anything that the caller would not expect.
	Note string `json:"note,omitempty"`
}
