package apitype

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Snapshot is a copy of a computer's home folder and workspace. It holds files, not running programs.
type Snapshot struct {
	ID        string    `json:"id"`
	Label     string    `json:"label"`
	CreatedAt time.Time `json:"createdAt"`
	wire.Usage
	Note string `json:"note,omitempty" doc:"Why it was made, if not by hand"`
}

// NewSnapshot asks for a snapshot.
type NewSnapshot struct {
	Label string `json:"label,omitempty" doc:"A numbered one if absent"`
}

// Rollback asks to give a computer a snapshot's files.
type Rollback struct {
	Snapshot string `json:"snapshot,omitempty" doc:"A label or an id; if absent, the newest that was made by hand"`
}

// RolledBack is what came of that.
type RolledBack struct {
	Restored Snapshot `json:"restored"`
	Kept     Snapshot `json:"kept" doc:"The state just before"`
}

// NewFork asks for a new computer with another's files, settings and skills.
type NewFork struct {
	Name     string `json:"name"`
	Snapshot string `json:"snapshot,omitempty" doc:"Take the files from this snapshot"`
	NoStart  bool   `json:"noStart,omitempty"`
}

// ShellHeader carries a Shell, as JSON in base64, beside a body that is a file.
const ShellHeader = "Computer-Shell"

// NewRestore says how a backup becomes a computer.
type NewRestore struct {
	Name    string `json:"name,omitempty" doc:"The one in the backup if absent"`
	Context string `json:"context,omitempty"`
	Trust   bool   `json:"trust,omitempty" doc:"Keep the backup's network, host ports, certificates, consent setting and image"`
	Shell
}

// Restored is a computer that was made from a backup.
type Restored struct {
	Computer Computer `json:"computer"`
	Notes    []string `json:"notes" doc:"What the backup had that the computer has not"`
}
