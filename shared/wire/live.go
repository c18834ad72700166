package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

const (
	// WatchScreen sends Patch messages: the whole screen, then what changes. The caller answers each finished
	// picture with link.None, and at most PicturesAhead go unanswered, so a slow caller skips to the newest.
	WatchScreen link.Channel[link.None] = "live.screen"
	// WatchPointer sends PointerNews, at once and after each change.
	WatchPointer link.Channel[link.None] = "live.pointer"
	// OwnerInput takes InputEvent messages and sends InputReply ones. It ends with every key and button up.
	OwnerInput link.Channel[link.None] = "live.input"
	// Thumbnail returns the screen as a PNG, scaled down to a width.
	Thumbnail link.Method[int, link.Blob] = "live.thumbnail"
)

// PicturesAhead is how many pictures may be on their way to a viewer.
const PicturesAhead = 2

// Patch is a rectangle of the screen, as a PNG.
type Patch struct {
	link.Blob
	Box
	// Raw means that the data is RGBA instead, which for a few pixels is both smaller and quicker to show.
	Raw bool `json:"raw,omitempty"`
	// Last ends a picture.
	Last bool `json:"last,omitempty"`
}

// PointerNews says where the pointer is, in screen pixels.
type PointerNews struct {
	// Blob is the cursor's pixels as premultiplied RGBA, when Cursor is set.
	link.Blob
	At Point `json:"at"`
	// Cursor is set when the shape has changed. Its X and Y are the pixel that points.
	Cursor *Box `json:"cursor,omitempty"`
	// Click is where an agent has just clicked.
	Click *Point `json:"click,omitempty"`
}

// The values of InputEvent.Kind.
const (
	InputMove       = "move"
	InputButtonDown = "buttonDown"
	InputButtonUp   = "buttonUp"
	InputWheel      = "wheel"
	InputKeyDown    = "keyDown"
	InputKeyUp      = "keyUp"
	// InputModifiers only brings the held modifiers up to date.
	InputModifiers = "modifiers"
	// InputText types what an input method, a dead key or a phone's keyboard made.
	InputText = "text"
	// InputRelease lets go of every key and button.
	InputRelease = "release"
	// InputSetClipboard puts the text on the guest's clipboard.
	InputSetClipboard = "setClipboard"
	// InputGetClipboard asks for the clipboard's text.
	InputGetClipboard = "getClipboard"
	// InputAwaitCopy asks for the clipboard's text if the input that follows copies something.
	InputAwaitCopy = "awaitCopy"
)

// InputEvent is one thing that the owner did in the live view.
type InputEvent struct {
	Kind string `json:"kind"`
	// Point is in screen pixels, for the pointer's events.
	Point
	// Button is numbered as on the web: 0 is left, 1 middle, 2 right, 3 back and 4 forward.
	Button int `json:"button,omitempty"`
	// Right and Down are notches of the wheel, and may be negative.
	Right int `json:"right,omitempty"`
	Down  int `json:"down,omitempty"`
	// Key is the character that the owner's own layout made, or a key's name.
	Key string `json:"key,omitempty"`
	// Modifiers are all that are held. Each key and button carries them, so a lost release cannot leave one stuck.
	Modifiers []string `json:"modifiers,omitempty"`
	Text      string   `json:"text,omitempty"`
}

// InputReply is the clipboard's text, or why an event had no effect.
type InputReply struct {
	Clipboard *string `json:"clipboard,omitempty"`
	Problem   string  `json:"problem,omitempty"`
}
