package limits

import "time"

const (
	// Snapshots is how many snapshots the owner can make of one computer. Those that a restore keeps are never refused.
	Snapshots = 100
	// FreezeAnswer is how long a guest may take to save its browser's state and freeze its programs.
	FreezeAnswer = 20 * time.Second
	// FreezeSilence is how long a guest keeps its programs frozen without word from the daemon.
	FreezeSilence = 10 * time.Second
	// BackupRecordBytes is the most that a backup's settings, skills, batch journal and tasks may take, as JSON.
	BackupRecordBytes = 256 << 20
	// BackupHistoryBytes is the most that a backup's history may take, as JSON.
	BackupHistoryBytes = 2 << 30
	// ProofRuns is the most sets of inputs that one `teach prove` runs.
	ProofRuns = 20
)
