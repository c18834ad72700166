package apitype

import "time"

// The states of a task.
const (
	TaskQueued          = "queued"
	TaskRunning         = "running"
	TaskReportedSuccess = "reported_success"
	TaskFailed          = "failed"
	TaskInterrupted     = "interrupted"
	TaskCancelled       = "cancelled"
)

// Task is a goal that the owner gave to one connection.
type Task struct {
	ID             string     `json:"id"`
	ComputerID     string     `json:"computerId"`
	ConnectionID   string     `json:"connectionId"`
	Connection     string     `json:"connection" doc:"The connection's label"`
	Goal           string     `json:"goal"`
	ExpectedResult string     `json:"expectedResult,omitempty"`
	Workflow       *PinnedRun `json:"workflow,omitempty"`
	Request        string     `json:"request,omitempty" doc:"What to tell the agent"`
	State          string     `json:"state" enum:"queued,running,reported_success,failed,interrupted,cancelled"`
	Attempts       int        `json:"attempts"`
	CreatedAt      time.Time  `json:"createdAt"`
	StartedAt      time.Time  `json:"startedAt,omitzero" doc:"When its first attempt began"`
	EndedAt        time.Time  `json:"endedAt,omitzero"`
	Interruption   string     `json:"interruption,omitempty" doc:"Why it was interrupted"`
	Outcome        string     `json:"outcome,omitempty" enum:"success,failure,uncertain" doc:"The agent's own report, which is never the verdict"`
	Summary        string     `json:"summary,omitempty"`
	ScreenType     string     `json:"screenType,omitempty" doc:"The media type of its final screen, if there is one"`
	Verdict        string     `json:"verdict,omitempty" enum:"checked,rejected" doc:"The owner's check"`
	Reason         string     `json:"reason,omitempty"`
	CheckedAt      time.Time  `json:"checkedAt,omitzero"`
}

// NewTask assigns a goal.
type NewTask struct {
	Connection     string     `json:"connection" doc:"A work connection's id or label"`
	Goal           string     `json:"goal,omitempty" doc:"With a workflow, its goal if absent"`
	ExpectedResult string     `json:"expectedResult,omitempty"`
	Workflow       *PinnedRun `json:"workflow,omitempty"`
}

// PinnedRun ties a task to one reviewed revision of a workflow. Its inputs are stored with the task.
type PinnedRun struct {
	ID       string            `json:"id"`
	Revision string            `json:"revision,omitempty" doc:"The reviewed one if absent"`
	Inputs   map[string]string `json:"inputs,omitempty"`
}

// TaskCheck is the owner's verdict.
type TaskCheck struct {
	Verdict string `json:"verdict" enum:"checked,rejected"`
	Reason  string `json:"reason,omitempty"`
}

// What a question can need, and the states that it can have.
const (
	NeedConsent  = "consent"
	NeedTakeover = "takeover"
	NeedAnswer   = "answer"

	QuestionPending  = "pending"
	QuestionAnswered = "answered"
	QuestionAllowed  = "allowed"
	QuestionReleased = "released"
	QuestionDeclined = "declined"
	QuestionExpired  = "expired"
)

// Question is an agent's request to the owner.
type Question struct {
	ID           string    `json:"id"`
	ComputerID   string    `json:"computerId"`
	ConnectionID string    `json:"connectionId,omitempty"`
	Asker        string    `json:"asker"`
	TaskID       string    `json:"taskId,omitempty"`
	Need         string    `json:"need" enum:"consent,takeover,answer"`
	Message      string    `json:"message"`
	State        string    `json:"state" enum:"pending,answered,allowed,released,declined,expired" doc:"released means that the owner took control and gave it back"`
	Answer       string    `json:"answer,omitempty"`
	AskedAt      time.Time `json:"askedAt"`
}

// Reply settles a question. Unless it declines, it gives the consent that was asked for.
type Reply struct {
	Answer  string `json:"answer,omitempty"`
	Decline bool   `json:"decline,omitempty"`
}
