package apitype

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The statuses of a workflow.
const (
	WorkflowRecording = "recording"
	WorkflowDraft     = "draft"
	WorkflowReady     = "ready"
)

// Plan is what a workflow does. In its steps, checks, outputs and start URL, {{name}} stands for a parameter.
type Plan struct {
	Title          string            `json:"title"`
	Goal           string            `json:"goal"`
	Procedure      string            `json:"procedure,omitempty"`
	ExpectedResult string            `json:"expectedResult,omitempty"`
	Uncertainties  []string          `json:"uncertainties,omitempty"`
	StartURL       string            `json:"startUrl,omitempty"`
	Parameters     []wire.Parameter  `json:"parameters"`
	Optional       []string          `json:"optional,omitempty" doc:"The parameters that may be empty"`
	Steps          []wire.TaughtStep `json:"steps"`
	Checks         []wire.Check      `json:"checks,omitempty"`
	Outputs        []Output          `json:"outputs,omitempty"`
}

// Output is an element whose text a run returns.
type Output struct {
	Name    string      `json:"name"`
	Target  wire.Target `json:"target"`
	Pattern string      `json:"pattern,omitempty" doc:"A regular expression; its first group, or its whole match, is the value"`
}

// Workflow is a taught skill. Its plan is the latest, which may be a draft.
type Workflow struct {
	ID          string    `json:"id"`
	ComputerID  string    `json:"computerId"`
	WorkspaceID string    `json:"workspaceId"`
	OriginID    string    `json:"originId,omitempty" doc:"Its first id, if it came with a fork or a backup"`
	Revision    string    `json:"revision" doc:"New at every change of the plan"`
	Status      string    `json:"status" enum:"recording,draft,ready"`
	Reviewed    bool      `json:"reviewed" doc:"Whether the owner confirmed this very revision"`
	Author      string    `json:"author" doc:"Who made this revision: demonstration, import, owner, or a connection's label"`
	CreatedAt   time.Time `json:"createdAt"`
	UpdatedAt   time.Time `json:"updatedAt"`
	Plan
	Words            []string `json:"words" doc:"Each step in plain words"`
	CheckWords       []string `json:"checkWords" doc:"Each check in plain words"`
	OutputWords      []string `json:"outputWords" doc:"Each output in plain words"`
	Changes          []string `json:"changes" doc:"How this draft differs from the last reviewed revision, or else from the demonstration"`
	ReviewedRevision string   `json:"reviewedRevision,omitempty" doc:"The revision that discarding the draft goes back to"`
	AnalysisAllowed  bool     `json:"analysisAllowed"`
	AnalysisRequest  string   `json:"analysisRequest" doc:"What to tell an agent that should analyse it"`
	Video            bool     `json:"video" doc:"Whether there is a video, which shows what was typed"`
}

// NewDemonstration starts teaching.
type NewDemonstration struct {
	Title    string `json:"title"`
	Goal     string `json:"goal"`
	Video    bool   `json:"video,omitempty"`
	Practice bool   `json:"practice,omitempty" doc:"Open the practice page first"`
}

// WorkflowEdit makes a new draft. Its parts are applied in the order below.
type WorkflowEdit struct {
	ExpectedRevision string            `json:"expectedRevision,omitempty" doc:"Refuse if the workflow has another revision"`
	Plan             *Plan             `json:"plan,omitempty" doc:"Replaces the whole plan"`
	StartURL         *string           `json:"startUrl,omitempty"`
	Rename           map[string]string `json:"rename,omitempty" doc:"Parameters' new names, by their old"`
	Fix              map[string]string `json:"fix,omitempty" doc:"Fixed values that take parameters' places"`
	Secrets          map[string]string `json:"secrets,omitempty" doc:"Stored secrets that take parameters' places"`
	Parameterize     []Parameterize    `json:"parameterize,omitempty"`
	Optional         []string          `json:"optional,omitempty" doc:"Parameters that may be empty from now on"`
	Checks           []wire.Check      `json:"checks,omitempty" doc:"Checks to add"`
	Outputs          []NewOutput       `json:"outputs,omitempty" doc:"Outputs to add or replace"`
	RemoveSteps      []int             `json:"removeSteps,omitempty" doc:"Steps' numbers, from 1"`
}

// Parameterize turns a text of one step into a parameter.
type Parameterize struct {
	Step int    `json:"step"`
	Name string `json:"name"`
	Part string `json:"part,omitempty" enum:"value,row,name" doc:"If absent: the step's value if it has one, else its target's row, else its target's name"`
}

// NewOutput marks an element that is on screen now as an output.
type NewOutput struct {
	Name string `json:"name"`
	wire.Pick
	Pattern string `json:"pattern,omitempty"`
}

// SkillFiles is a workflow as an Agent Skill.
type SkillFiles struct {
	Name  string            `json:"name" doc:"The name of the skill's folder"`
	Dir   string            `json:"dir" doc:"Where it was written"`
	Files map[string]string `json:"files"`
}

// The outcomes of a run, and the further states of a batch's row.
const (
	RunCompleted = "completed"
	RunStopped   = "stopped"
	RunRunning   = "running"
	RowUnknown   = "unknown"
	RowPending   = "pending"
)

// NewRun asks for one run of a reviewed workflow.
type NewRun struct {
	Revision string            `json:"revision,omitempty" doc:"Refuse if the workflow has another revision"`
	Inputs   map[string]string `json:"inputs,omitempty"`
	FromStep int               `json:"fromStep,omitempty"`
	Take     bool              `json:"take,omitempty" doc:"Stop whoever has control first"`
}

// Run is what came of a run.
type Run struct {
	Outcome      string            `json:"outcome" enum:"completed,stopped,running"`
	ID           string            `json:"id,omitempty" doc:"For task_get, while it is running"`
	Outputs      map[string]string `json:"outputs"`
	Milliseconds float64           `json:"ms"`
	Step         int               `json:"step,omitempty" doc:"The step that stopped it, from 1; one more than the last for a check or an output"`
	Doing        string            `json:"doing,omitempty" doc:"That step in plain words"`
	Code         string            `json:"code,omitempty"`
	Reason       string            `json:"reason,omitempty"`
	Hint         string            `json:"hint,omitempty"`
	Committed    bool              `json:"committed,omitempty" doc:"Whether a stopped run may already have changed something for good"`
	Screen       *Content          `json:"screen,omitempty" doc:"The screen where it stopped"`
}

// NewBatch asks for one run for each row of a file.
type NewBatch struct {
	Revision string `json:"revision,omitempty"`
	File     []byte `json:"file" doc:"CSV, with a column for each parameter"`
	Resume   bool   `json:"resume,omitempty" doc:"Go on with the batch that these rows belong to"`
	Again    bool   `json:"again,omitempty" doc:"Run rows even though they have run before"`
	Limit    int    `json:"limit,omitempty" doc:"Pause after this many rows"`
	Retry    []int  `json:"retry,omitempty" doc:"Unknown rows that the owner found were not done"`
	Done     []int  `json:"done,omitempty" doc:"Unknown or stopped rows that the owner found were done"`
	// Found is by row and then by output.
	Found  map[int]map[string]string `json:"found,omitempty" doc:"The outputs that the owner found for rows in done"`
	DryRun bool                      `json:"dryRun,omitempty" doc:"Check the file and report each row's state; run nothing"`
	Take   bool                      `json:"take,omitempty"`
}

// BatchLine is one line of a batch's answer: first the heading, then each row in the file's order, and last the summary.
type BatchLine struct {
	Text    string    `json:"text,omitempty" doc:"The next line of the results file"`
	Total   int       `json:"total,omitempty"`
	Row     *BatchRow `json:"row,omitempty"`
	Summary *Batch    `json:"summary,omitempty"`
}

// BatchRow is the state of one row.
type BatchRow struct {
	Row     int               `json:"row" doc:"Counted from 1, without the heading and empty rows"`
	State   string            `json:"state" enum:"completed,stopped,unknown,pending"`
	Ran     bool              `json:"ran" doc:"Whether it ran now, rather than earlier"`
	Inputs  map[string]string `json:"inputs"`
	Outputs map[string]string `json:"outputs,omitempty"`
	Reason  string            `json:"reason,omitempty"`
}

// Batch sums up a file's rows.
type Batch struct {
	Outcome   string `json:"outcome" enum:"completed,paused"`
	Total     int    `json:"total"`
	Completed int    `json:"completed"`
	Pending   int    `json:"pending"`
	Unknown   []int  `json:"unknown" doc:"Rows that wait for the owner's decision"`
	Row       int    `json:"row,omitempty" doc:"The row that paused it"`
	Stop      *Run   `json:"stop,omitempty"`
}
