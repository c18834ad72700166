package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// Run is terminal_run. Cancelling the call stops its command, but not one that has become a job.
const Run link.Method[RunRequest, RunResult] = "shell.run"

// RunRequest is the arguments of terminal_run.
type RunRequest struct {
	Command    string `json:"command,omitempty" log:"program" doc:"Bash command line; required unless stopJob is given"`
	Cwd        string `json:"cwd,omitempty" doc:"Default /workspace"`
	TimeoutMs  int    `json:"timeoutMs,omitempty" min:"0" doc:"How long to wait before it becomes a job (default 30000, up to 50000); it is not killed"`
	Background bool   `json:"background,omitempty" doc:"Return a jobId at once"`
	StopJob    string `json:"stopJob,omitempty" log:"keep" doc:"Stop this job and its children instead of running a command"`
}

// RunResult has an exit code, or a job id while the command still runs.
type RunResult struct {
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	ExitCode  *int   `json:"exitCode,omitempty"`
	Signal    string `json:"signal,omitempty"`
	Truncated bool   `json:"truncated"`
	JobID     string `json:"jobId,omitempty"`
	// Channel names a finished command's log, if that holds more than this result or may yet grow.
	Channel string `json:"channel,omitempty"`
	// Cursor is where the log goes on after this result.
	Cursor string `json:"cursor,omitempty"`
	Note   string `json:"note,omitempty"`
}
