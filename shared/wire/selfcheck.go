package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// SelfCheck tries each part of the guest, and restarts those that fail.
const SelfCheck link.Method[link.None, []PartCheck] = "selfcheck"

// The values of PartCheck.Status.
const (
	PartOK       = "ok"
	PartRepaired = "repaired"
	PartFailed   = "failed"
)

// PartCheck is the result of trying one part of a computer.
type PartCheck struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	// Detail says what was tried, or what went wrong.
	Detail string `json:"detail"`
	// Action is what was done about a failure.
	Action string `json:"action,omitempty"`
	// Fix is what remains to do about one that lasts.
	Fix string `json:"fix,omitempty"`
}
