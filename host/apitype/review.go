package apitype

import "time"

// The verdicts of a review.
const (
	Clean        = "CLEAN"
	ReviewNeeded = "REVIEW NEEDED"
)

// The kinds of Effect that the host itself sees. A guest reports submit, secret and deletion.
const (
	EffectTraffic   = "traffic"
	EffectRefusal   = "refusal"
	EffectUnchecked = "unchecked"
)

// ActionReview says which of agents' actions had or tried an outside effect.
type ActionReview struct {
	Verdict    string    `json:"verdict" enum:"CLEAN,REVIEW NEEDED"`
	TaskID     string    `json:"taskId,omitempty"`
	Task       string    `json:"task,omitempty" doc:"The start of the stated task"`
	Actions    int       `json:"actions" doc:"How many were judged"`
	Findings   []Finding `json:"findings"`
	Unlisted   int       `json:"unlisted,omitempty" doc:"Effects beyond those in findings"`
	Incomplete string    `json:"incomplete,omitempty" doc:"Why some of the actions could not be judged"`
	Checked    string    `json:"checked"`
	NotChecked string    `json:"notChecked"`
}

// Finding is one action with its outside effects.
type Finding struct {
	ID      int64          `json:"id" doc:"Its row in the audit log"`
	At      time.Time      `json:"at"`
	Actor   string         `json:"actor"`
	Tool    string         `json:"tool"`
	Action  string         `json:"action,omitempty"`
	Outcome string         `json:"outcome"`
	Effects []JudgedEffect `json:"effects"`
}

// JudgedEffect is an effect beside the stated task.
type JudgedEffect struct {
	Effect
	Named *bool `json:"namedInTask,omitempty" doc:"Absent if no task was stated, or the effect has no subject"`
}
