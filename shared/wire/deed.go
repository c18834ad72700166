package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// LastDeeds returns, once, the deeds of an action that failed, whose reply could not carry them.
const LastDeeds link.Method[link.None, []Deed] = "deeds.last"

// The kinds of deed, and what their subjects can be.
const (
	DeedSubmit   = "submit"
	DeedSecret   = "secret"
	DeedDeletion = "deletion"

	OfHost        = "host"
	OfFile        = "file"
	OfApplication = "application"
)

// Deed is something that an action was seen to do or try beyond the screen. It holds no text of a page or a field.
type Deed struct {
	Kind    string `json:"kind"`
	Subject string `json:"subject,omitempty"`
	Of      string `json:"of,omitempty"`
	// How is a few fixed words, such as "a POST request".
	How string `json:"how,omitempty"`
}

// Witnessed is the part of an action's reply that is for the audit log, and not for the caller.
type Witnessed struct {
	Deeds []Deed `json:"deeds,omitempty"`
}

// Witness gives access to the deeds of any reply that has them.
func (w *Witnessed) Witness() *Witnessed { return w }

// Witnessing is a pointer to a reply that embeds Witnessed.
type Witnessing[Reply any] interface {
	*Reply
	Witness() *Witnessed
}
