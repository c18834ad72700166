package apitype

import "time"

// What can end a recording.
const (
	EndedByOwner = "owner"
	EndedByTime  = "time-limit"
	EndedBySize  = "size-limit"
	// EndedByComputer means that the computer stopped, or stopped answering.
	EndedByComputer = "computer"
)

// Recording is a WebM file of a computer's screen.
type Recording struct {
	ID        string    `json:"id"`
	Path      string    `json:"path" doc:"The file on the host"`
	StartedAt time.Time `json:"startedAt"`
	Seconds   float64   `json:"seconds"`
	Bytes     int64     `json:"bytes"`
	Running   bool      `json:"running"`
	EndedBy   string    `json:"endedBy,omitempty" enum:"owner,time-limit,size-limit,computer" doc:"Known for the latest recording only"`
}
