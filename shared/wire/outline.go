package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// ReadDesktop describes a window, or the whole screen, as an outline.
const ReadDesktop link.Method[OutlineRequest, string] = "desktop.read"

// The values of OutlineRequest.Source. The default uses trees where there are any, and OCR elsewhere.
const (
	SourceTree = "tree"
	SourceOCR  = "ocr"
)

// OutlineRequest is the arguments of desktop_read.
type OutlineRequest struct {
	Window    string   `json:"window,omitempty" doc:"Part of a title, or an id. Default: the whole screen"`
	Query     string   `json:"query,omitempty" doc:"Only elements with this text; gives OCR words their own refs"`
	Source    string   `json:"source,omitempty" enum:"auto,tree,ocr"`
	Languages []string `json:"languages,omitempty" log:"keep" doc:"For OCR, such as deu. Default: eng, ara"`
	Cursor    string   `json:"cursor,omitempty" doc:"From the previous page's last line"`
}
