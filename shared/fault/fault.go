// Package fault is the one error type that users and models see: a stable code,
// the cause, and what to do next. It crosses the link and the API unchanged.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Code names a kind of failure. Scripts branch on it, so a code never changes its meaning.
type Code string

// The codes of every interface.
const (
	InvalidArgument  Code = "invalid_argument"
	NotFound         Code = "not_found"
	AlreadyExists    Code = "already_exists"
	Unauthorized     Code = "unauthorized"
	Forbidden        Code = "forbidden"
	Conflict         Code = "conflict"
	TooLarge         Code = "too_large"
	Timeout          Code = "timeout"
	Cancelled        Code = "cancelled"
	Unavailable      Code = "unavailable"
	NotRunning       Code = "not_running"
	ComputerBusy     Code = "computer_busy"
	ConsentRequired  Code = "consent_required"
	ConfirmRequired  Code = "confirm_required"
	RevisionConflict Code = "revision_conflict"
	NotReviewed      Code = "not_reviewed"
	StaleRef         Code = "stale_ref"
	Ambiguous        Code = "ambiguous"
	TargetCovered    Code = "target_covered"
	TargetDisabled   Code = "target_disabled"
	NavigationFailed Code = "navigation_failed"
	DialogOpen       Code = "dialog_open"
	NotVerified      Code = "not_verified"
	OutcomeUnknown   Code = "outcome_unknown"
	Internal         Code = "internal"
)

// Error is a failure in the form that tools and the API return.
type Error struct {
	Code    Code   `json:"error"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// New makes an error whose message names the cause. Follow it with Try.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Try returns a copy of e whose hint is the next step.
func (e *Error) Try(format string, args ...any) *Error {
	return &Error{Code: e.Code, Message: e.Message, Hint: fmt.Sprintf(format, args...)}
}

// Bounded makes an error from a guest safe to keep: its code is stored, and its words are shown.
func (e *Error) Bounded() *Error {
	if e.Code == "" || len(e.Code) > 32 || strings.Trim(string(e.Code), "abcdefghijklmnopqrstuvwxyz_") != "" {
		return New(OutcomeUnknown, "the computer reported an error with no valid code").Try("Run `computer-mcp restart`.")
	}
	return New(e.Code, "%.4000s", e.Message).Try("%.4000s", e.Hint)
}

func (e *Error) Error() string { return e.Message }

// From gives any error a code. Words added by wrapping stay in the message.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: e.Code, Message: err.Error(), Hint: e.Hint}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "no answer came in time").Try("Look at the present state before you try again.")
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "the call was cancelled").Try("Look at the present state before you try again.")
	}
	return New(Internal, "%v", err).Try("Run `computer-mcp doctor` and `computer-mcp logs` to find the cause.")
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}
