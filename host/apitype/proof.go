package apitype

// NewProof asks to try a workflow, a draft too, on throwaway offline forks.
type NewProof struct {
	Revision string            `json:"revision,omitempty" doc:"Refuse if the workflow has another revision"`
	Inputs   map[string]string `json:"inputs,omitempty"`
	File     []byte            `json:"file,omitempty" doc:"CSV, with a row for each run, in place of inputs"`
	Setup    string            `json:"setup,omitempty" doc:"A command to run in each fork first, since a fork has no running programs"`
}

// Proof is what came of one such run. Its screen is the final one, whatever the outcome.
type Proof struct {
	Number   int    `json:"number" doc:"Counted from 1"`
	Total    int    `json:"total"`
	Revision string `json:"revision" doc:"The one that ran"`
	Run
	Checks []ProofCheck `json:"checks"`
}

// ProofCheck is one of a workflow's checks in one run.
type ProofCheck struct {
	Words   string `json:"words"`
	State   string `json:"state" enum:"passed,failed,not_reached"`
	Details string `json:"details,omitempty"`
}

// Stepping is the daemon's message in a run that pauses before each step. The client first sends a NewRun,
// then {} to let each step go ahead, or {"stop":true}. The last message has a result or an error.
type Stepping struct {
	Next   *NextStep `json:"next,omitempty"`
	Result *Proof    `json:"result,omitempty"`
	Error  *Error    `json:"error,omitempty"`
}

// NextStep is a step that waits for the owner.
type NextStep struct {
	Step  int    `json:"step" doc:"0 for the start URL"`
	Steps int    `json:"steps"`
	Words string `json:"words" doc:"With the inputs in it"`
}
