package apitype

import "time"

// Consent says which agents may act on a computer.
type Consent struct {
	Required  bool      `json:"required" doc:"Whether acting needs a window, or work that the owner started"`
	Halted    bool      `json:"halted" doc:"Whether the owner has stopped all agent input and not allowed it since"`
	StoppedAt time.Time `json:"stoppedAt,omitzero" doc:"The owner's last stop; work that was started before it has lost its consent"`
	Windows   []Window  `json:"windows"`
}

// NeedsConsent reports whether agents need the owner's consent to act on a computer with these settings.
func (c Config) NeedsConsent() bool {
	return c.Consent == "always" || c.Consent != "never" && c.ReachesOutside()
}

// Window is a time in which agents may act.
type Window struct {
	ConnectionID string    `json:"connectionId,omitempty" doc:"The only connection that it is for"`
	Until        time.Time `json:"until,omitzero" doc:"Absent for a connection that is trusted until revoked"`
	Reason       string    `json:"reason,omitempty"`
}

// Allow opens a window.
type Allow struct {
	Seconds      float64 `json:"seconds,omitempty" doc:"How long it lasts; 600 if absent"`
	Connection   string  `json:"connection,omitempty" doc:"A connection's id or label; all if absent"`
	UntilRevoked bool    `json:"untilRevoked,omitempty"`
	Reason       string  `json:"reason,omitempty" maxLength:"300"`
}
