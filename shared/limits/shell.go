package limits

import "time"

const (
	// TextBytes is the most text in one result of terminal_run, tail_logs, files_read or files_list, measured as sent.
	// It stays under the 25,000 tokens at which clients drop a result, whatever the text.
	TextBytes = 24_000
	// CommandBytes is the longest command of terminal_run. Linux takes no longer argument.
	CommandBytes = 128_000
	// CommandWait is how long terminal_run waits by default before a command becomes a job.
	CommandWait = 30 * time.Second
	// CommandMaxWait is the longest that terminal_run and tail_logs wait. A longer wait is shortened to it.
	CommandMaxWait = 50 * time.Second
	// StopGrace is how long a command has between SIGTERM and SIGKILL.
	StopGrace = time.Second
	// RunningJobs is how many commands of terminal_run may run at once.
	RunningJobs = 32
	// FinishedJobs is how many finished jobs keep their output and exit code.
	FinishedJobs = 64
	// FinishedJobBytes is how much output finished jobs keep together. The first to have finished is the first forgotten.
	FinishedJobBytes = 64 << 20
	// JobLogBytes is how much of its latest output one job keeps.
	JobLogBytes = 16 << 20
	// LogBytes is how much of its latest output any other log channel keeps.
	LogBytes = 2 << 20
	// LogChannels is how many log channels there may be besides jobs. The least recently written application log goes first.
	LogChannels = 64
	// LogLines is how many lines tail_logs returns by default.
	LogLines = 100
	// EngineLogLines is how many lines `logs` shows of a computer that is stopped or will not start.
	EngineLogLines = 1000
	// ExecJSONBytes is how much of each stream `exec --json` prints. Without --json there is no limit.
	ExecJSONBytes = 16 << 20
	// Terminals is how many console terminals one computer may have open.
	Terminals = 16
	// ScrollbackBytes is how much output a console terminal replays after a reload.
	ScrollbackBytes = 512 << 10
)
