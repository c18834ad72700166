package wire

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// PracticeURL is an offline notes page to try teaching on.
const PracticeURL = "file:///usr/share/computer/practice.html"

const (
	// TeachStart begins to record all input, in place of any earlier recording. It outlives the link.
	TeachStart link.Method[Demonstration, link.None] = "teach.start"
	// TeachTrace returns what was recorded so far. Typed values never leave the guest: they are blanks.
	// It fails with not_found if that demonstration is not the guest's latest.
	TeachTrace link.Method[Demonstration, Trace] = "teach.trace"
	// TeachFinish is TeachTrace after ending the recording and forgetting the values. It may be repeated.
	TeachFinish link.Method[Demonstration, Trace] = "teach.finish"
	// Perform finds a step's target by meaning, waits for it, acts, and verifies the effect.
	Perform link.Method[PerformRequest, Performed] = "replay.perform"
	// Judge tests a condition, waiting for it to hold.
	Judge link.Method[JudgeRequest, Judgement] = "replay.judge"
	// ReadTarget returns the value or text of one element, waiting for it to be there and not empty.
	ReadTarget link.Method[ReadTargetRequest, TargetText] = "replay.read"
	// DescribeTarget gives an element on screen as a Target that does not depend on the element's own text.
	DescribeTarget link.Method[Pick, Target] = "replay.describe"
	// SampleFrames decodes frames of a WebM, as a user apart from the desktop's. The admin role serves it.
	SampleFrames link.Method[FramesRequest, Frames] = "teach.frames"
)

// Demonstration names one recording.
type Demonstration struct {
	ID string `json:"id"`
}

// Trace is a demonstration as steps.
type Trace struct {
	// StartURL is the page that the first step acted on, without its query. It is empty if that was not a page.
	StartURL   string       `json:"startUrl,omitempty"`
	Parameters []Parameter  `json:"parameters"`
	Steps      []TaughtStep `json:"steps"`
	// Notes tell the reviewer what could not be recorded well.
	Notes []string `json:"notes,omitempty"`
}

// Parameter is an input of a workflow.
type Parameter struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Anything stands for any text, where it ends or begins a target's name or row.
const Anything = "[…]"

// Target says which element is meant, by what a person would say of it. Every text but Column and Beside may hold blanks.
// With no role, name, label, row or selector, it means its window.
type Target struct {
	Source string `json:"source,omitempty" enum:"page,native,ocr"`
	App    string `json:"app,omitempty"`
	Window string `json:"window,omitempty"`
	// Frames are the frames around it, outermost first, each by its title, name or address.
	Frames []string `json:"frames,omitempty"`
	Role   string   `json:"role,omitempty"`
	Name   string   `json:"name,omitempty"`
	// Label is the text beside it.
	Label string `json:"label,omitempty"`
	// Ancestors are the named containers around it, outermost first, each as "role: name".
	Ancestors []string `json:"ancestors,omitempty"`
	// Row is the text of a cell that tells its row or list item from the others. It must always match.
	Row string `json:"row,omitempty"`
	// Column is the heading above that cell.
	Column string `json:"column,omitempty"`
	// Beside are the names of a few controls and headings near it, by which its page is known.
	Beside   []string `json:"beside,omitempty"`
	Selector string   `json:"selector,omitempty"`
	// ToldBy is what told it from others of the same name when it was taught, and so must match too.
	ToldBy string `json:"toldBy,omitempty" enum:"role,ancestors,selector"`
	// At is a place inside it, in thousandths of its width and height, where that matters: a slider, a canvas.
	At *Point `json:"at,omitempty"`
}

// TaughtStep is one step of a workflow.
type TaughtStep struct {
	Action string  `json:"action" enum:"open,navigate,click,hover,type,select,check,uncheck,upload,key,scroll,drag,dialog,focus_window,switch_tab"`
	Target *Target `json:"target,omitempty"`
	// To is where a drag ends.
	To *Target `json:"to,omitempty"`
	// Value is the program to open, the address, the text, the option, the file's path, a dialog's answer,
	// or a window's or tab's title. It may hold blanks.
	Value string `json:"value,omitempty"`
	// Secret names a stored secret to type in place of Value.
	Secret string `json:"secret,omitempty"`
	// Insert makes type add at the caret. Otherwise it replaces what the field holds.
	Insert bool `json:"insert,omitempty"`
	// Dismiss makes dialog refuse.
	Dismiss   bool     `json:"dismiss,omitempty"`
	Key       string   `json:"key,omitempty"`
	Button    string   `json:"button,omitempty"`
	Clicks    int      `json:"clicks,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`
	Direction string   `json:"direction,omitempty"`
	Steps     int      `json:"steps,omitempty"`
	// Expect is what the step was seen to cause, and must cause again: page, login (a page that asks for a
	// password), window, closed, dialog or change. After type, change is a list that narrows, and is only waited for.
	Expect    string  `json:"expect,omitempty"`
	AtSeconds float64 `json:"atSeconds,omitempty"`
}

// PerformRequest is a step whose blanks are filled.
type PerformRequest struct {
	// Secret is the one that the step names.
	Secret   *Secret       `json:"secret,omitempty"`
	Step     TaughtStep    `json:"step"`
	Patience time.Duration `json:"patience"`
	// First is set for a workflow's first step, which nothing sent before it belongs to.
	First bool `json:"first,omitempty"`
}

// Performed is what came of a step. A step that stops is a reply, not an error, so that the rest is known.
type Performed struct {
	// Stop says why the step could not be done or verified.
	Stop *fault.Error `json:"stop,omitempty"`
	// Sent is whether any input was sent.
	Sent bool `json:"sent"`
	// Committed is whether the input may have changed something for good: a page submitted a form or sent a request
	// other than GET, or a click or a key went to anything but a page.
	Committed bool `json:"committed"`
	Witnessed
}

// Check is a condition on the screen or the files. Every text may hold blanks.
type Check struct {
	Kind string `json:"kind" enum:"text_present,element_present,file_exists"`
	// Text is the text or the path.
	Text   string  `json:"text,omitempty"`
	Target *Target `json:"target,omitempty"`
}

// JudgeRequest is a check whose blanks are filled.
type JudgeRequest struct {
	Check    Check         `json:"check"`
	Patience time.Duration `json:"patience"`
}

// Judgement is whether a check held, and what was seen.
type Judgement struct {
	Passed  bool   `json:"passed"`
	Details string `json:"details"`
}

// ReadTargetRequest is a target whose blanks are filled.
type ReadTargetRequest struct {
	Target   Target        `json:"target"`
	Patience time.Duration `json:"patience"`
}

// TargetText is an element's value or text. A password is never read.
type TargetText struct {
	Text string `json:"text"`
}

// Pick names an element that is on screen now, in one of three ways.
type Pick struct {
	Ref      string `json:"ref,omitempty"`
	Selector string `json:"selector,omitempty"`
	// Point is in screenshot pixels.
	Point *Point `json:"point,omitempty"`
}

// FramesRequest has the video as its blob. A time past the end gives the last frame.
type FramesRequest struct {
	link.Blob
	AtSeconds []float64 `json:"atSeconds"`
}

// Frames has 640x400 PNG images, one after another, as its blob.
type Frames struct {
	link.Blob
	Bytes []int `json:"bytes"`
}
