package wire

import (
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Downloads is where the browser saves files.
const Downloads = Workspace + "/Downloads"

// BrowserSnapshot describes a tab as an outline. It never starts the browser.
const BrowserSnapshot link.Method[SnapshotRequest, Outline] = "browser.snapshot"

// SnapshotRequest is the arguments of browser_snapshot.
type SnapshotRequest struct {
	Tab    int    `json:"tab,omitempty" min:"1" doc:"Default: the current tab"`
	Query  string `json:"query,omitempty" doc:"Keep only elements with this text, and their context"`
	Cursor string `json:"cursor,omitempty" doc:"From the last line of a cut outline"`
}

// BrowserAct performs one action in the browser, which it starts if need be.
const BrowserAct link.Method[BrowserStep, BrowserResult] = "browser.act"

// BrowserStep is an action, and the secret that it names.
type BrowserStep struct {
	Action BrowserAction `json:"action"`
	Secret *Secret       `json:"secret,omitempty"`
}

// BrowserAction is the arguments of browser_action.
type BrowserAction struct {
	Action     string `json:"action" enum:"navigate,back,forward,reload,click,hover,fill,select,press,upload,dialog,new_tab,switch_tab,close_tab,wait,evaluate"`
	URL        string `json:"url,omitempty" log:"url" doc:"navigate, new_tab"`
	Ref        string `json:"ref,omitempty" log:"keep" doc:"Target from an outline, such as e12"`
	Selector   string `json:"selector,omitempty" doc:"CSS, instead of ref; must match one element"`
	Text       string `json:"text,omitempty" doc:"fill: new content. select: option. upload: path. Several options or paths: one a line. wait: text to appear. dialog: a prompt's answer"`
	Secret     string `json:"secret,omitempty" log:"keep" doc:"fill: a name from computer_info, in place of text"`
	Key        string `json:"key,omitempty" log:"key" doc:"press: Enter, ctrl+a"`
	Script     string `json:"script,omitempty" doc:"evaluate: JavaScript; a function is called with the target"`
	Tab        int    `json:"tab,omitempty" min:"1" doc:"Default: the current tab"`
	Accept     *bool  `json:"accept,omitempty" doc:"dialog: false dismisses it"`
	Ms         int    `json:"ms,omitempty" min:"0" max:"45000" doc:"wait: how long, or how long at most"`
	Screenshot bool   `json:"screenshot,omitempty"`
}

// BrowserResult is what an action caused.
type BrowserResult struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Settled is false when the page was still working as the action returned.
	Settled bool `json:"settled"`
	// Status is the HTTP status of a newly loaded page, when it is an error.
	Status int `json:"status,omitempty"`
	// Changes are the lines of the outline that differ from its last reading.
	Changes []string `json:"changes,omitempty"`
	// Outline takes the place of Changes when another page is showing.
	Outline string `json:"outline,omitempty"`
	Value   any    `json:"value,omitempty"`
	// Tabs lists every tab when one was opened, closed or switched to.
	Tabs      []BrowserTab `json:"tabs,omitempty"`
	Dialog    *Dialog      `json:"dialog,omitempty"`
	Downloads []Download   `json:"downloads,omitempty"`
	Note      string       `json:"note,omitempty"`
	Witnessed
}

// BrowserTab is one tab. Its number is never used for another.
type BrowserTab struct {
	Tab     int    `json:"tab"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	Current bool   `json:"current,omitempty"`
	New     bool   `json:"new,omitempty"`
}

// Dialog is a page's alert, confirm, prompt or beforeunload, which blocks it until answered.
type Dialog struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Download is a file that the browser saves.
type Download struct {
	// State is completed, in_progress or failed.
	State string `json:"state"`
	Name  string `json:"name"`
	// Path is set once the file is complete.
	Path  string `json:"path,omitempty"`
	Bytes int64  `json:"bytes"`
}
