package apitype

import (
	"encoding/json"
	"time"
)

// Activity is one row of the audit log.
type Activity struct {
	ID           int64           `json:"id"`
	At           time.Time       `json:"at"`
	ComputerID   string          `json:"computerId"`
	Actor        string          `json:"actor" doc:"The connection's label, owner, or guest"`
	ConnectionID string          `json:"connectionId,omitempty"`
	TaskID       string          `json:"taskId,omitempty"`
	Tool         string          `json:"tool" doc:"A tool, or one of the owner's operations"`
	Detail       json.RawMessage `json:"detail" doc:"The arguments, with typed text and contents given only as lengths"`
	Acting       bool            `json:"acting"`
	Outcome      string          `json:"outcome" doc:"running, ok, or an error code"`
	Milliseconds float64         `json:"ms"`
	Effects      []Effect        `json:"effects,omitempty"`
}

// Effect is something that a call did or tried which reaches beyond the screen.
type Effect struct {
	Kind    string `json:"kind" enum:"traffic,submit,secret,deletion,refusal,unchecked"`
	Subject string `json:"subject,omitempty" doc:"The host, file or application"`
	Of      string `json:"of,omitempty" enum:"host,file,application" doc:"What the subject is"`
	How     string `json:"how,omitempty" doc:"A few fixed words, a program, or a secret's name"`
}

// ActivityFilter picks rows of the log. Its zero value picks all.
type ActivityFilter struct {
	Search  string    `query:"search" doc:"Text in the actor, tool, outcome or detail"`
	Actor   string    `query:"actor"`
	Tool    string    `query:"tool"`
	Outcome string    `query:"outcome" doc:"An outcome, or failed for all but ok and running"`
	Task    string    `query:"task" doc:"A task's id"`
	Acting  bool      `query:"acting" doc:"Leave out looks"`
	Since   time.Time `query:"since"`
	Before  int64     `query:"before" doc:"Only rows older than the one with this id"`
	After   int64     `query:"after" doc:"Only rows newer than the one with this id"`
}

// Retention is how much of a catalog's audit log is kept. Whichever is reached first applies.
type Retention struct {
	Days int `json:"days,omitempty" minimum:"1" maximum:"36500"`
	Rows int `json:"rows,omitempty" minimum:"100"`
}

// Verification is the result of checking the audit log's chain.
type Verification struct {
	Intact   bool     `json:"intact"`
	Rows     int64    `json:"rows"`
	Head     string   `json:"head" doc:"The hash of the newest row"`
	Problems []string `json:"problems"`
}
