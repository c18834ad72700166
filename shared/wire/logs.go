package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

const (
	// LogsTail reads the end of a channel, or what follows a cursor.
	LogsTail link.Method[TailRequest, LogPage] = "logs.tail"
	// LogsFollow sends a LogPage at once and another whenever the channel grows. It ends with the channel's job.
	LogsFollow link.Channel[TailRequest] = "logs.follow"
	// LogsList names the channels.
	LogsList link.Method[link.None, []LogChannel] = "logs.list"
)

// DesktopLog is the channel of PID 1 and the desktop's own programs.
const DesktopLog = "desktop"

// TailRequest is the arguments of tail_logs.
type TailRequest struct {
	Channel string `json:"channel,omitempty" log:"keep" doc:"desktop (default), browser, network, an application or a job id"`
	Lines   int    `json:"lines,omitempty" min:"1" doc:"Most lines to return; default: the last 100, or all after cursor"`
	Cursor  string `json:"cursor,omitempty" doc:"From an earlier result, to read on; \"0\" is the start"`
	WaitMs  int    `json:"waitMs,omitempty" min:"0" doc:"First wait this long (up to 50000) for the job to end, or for another channel to grow"`
}

// LogPage is a stretch of one channel.
type LogPage struct {
	Channel string `json:"channel"`
	JobState
	Text   string `json:"text"`
	Cursor string `json:"cursor" doc:"Reads on from the end of text"`
	More   bool   `json:"more,omitempty" doc:"More text follows the cursor already"`
	// Truncated and DroppedBytes tell what a reader asked for and did not get.
	Truncated    bool  `json:"truncated,omitempty" doc:"The lines asked for did not fit, so the earlier ones are left out"`
	DroppedBytes int64 `json:"droppedBytes,omitempty" doc:"Bytes after the given cursor that the channel no longer keeps"`
}

// LogChannel describes one channel.
type LogChannel struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes" doc:"All that was ever written"`
	JobState
}

// JobState is how a command stands. It is empty for a channel that is no job.
type JobState struct {
	State    string `json:"state,omitempty" doc:"Of a job: running, exited or stopped"`
	ExitCode *int   `json:"exitCode,omitempty" doc:"128 plus the signal's number if a signal ended it"`
	Signal   string `json:"signal,omitempty"`
}

// The states of a job.
const (
	JobRunning = "running"
	JobExited  = "exited"
	JobStopped = "stopped"
)
