package limits

import "time"

const (
	// WorkflowSteps is the most steps in a demonstration or a workflow.
	WorkflowSteps = 500
	// WorkflowParameters is the most parameters of a workflow, and also the most outputs and checks.
	WorkflowParameters = 16
	// WorkflowBytes is the largest workflow, as JSON.
	WorkflowBytes = 1 << 20
	// OutputLength is the longest output of a run, in characters. The rest is cut.
	OutputLength = 2000
	// StepPatience is how long a replayed step waits for its target, and a check for its condition.
	StepPatience = 5 * time.Second
	// DemonstrationVideo is the longest video of a demonstration. The steps are recorded for longer.
	DemonstrationVideo = 5 * time.Minute
	// DemonstrationVideoBytes is the largest video of a demonstration.
	DemonstrationVideoBytes = 20 << 20
	// AnalysisFrames is the most frames that one analysis returns.
	AnalysisFrames = 3
	// AnalysisFrameBytes is the largest frame of an analysis, which is 640x400 pixels.
	AnalysisFrameBytes = 512 << 10
	// Analysis is how long sampling a video's frames may take.
	Analysis = 8 * time.Second
	// InputFileBytes is the largest file of rows for a workflow.
	InputFileBytes = 16 << 20
	// InputRows is the most rows in such a file.
	InputRows = 100_000
)
