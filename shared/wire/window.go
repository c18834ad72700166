package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// Describe says what is on the desktop.
const Describe link.Method[link.None, Desktop] = "desktop.describe"

// Desktop is the state of the desktop. Its coordinates are in screenshot pixels.
type Desktop struct {
	View    View     `json:"view"`
	Windows []Window `json:"windows"`
	Pointer Point    `json:"pointer"`
	// Monitors is the layout of a screen that spans several.
	Monitors []Box `json:"monitors,omitempty"`
}

// Window is an application's top-level window. Lists of them start with the frontmost.
type Window struct {
	ID    uint32 `json:"id"`
	Title string `json:"title"`
	// App is the window's class, such as Chromium or XTerm.
	App string `json:"app"`
	PID int    `json:"pid,omitempty"`
	// Box is the window without its frame.
	Box       Box  `json:"box"`
	Active    bool `json:"active,omitempty"`
	Minimized bool `json:"minimized,omitempty"`
}
