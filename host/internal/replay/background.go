package replay

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// kept is how long the result of a run that outlasted its call can be asked for.
const kept = time.Hour

// Runs holds the runs that outlast the calls that began them. The zero value is ready.
// They are only in memory, since a result can repeat an input.
type Runs struct{ byKey sync.Map }

// Job is one such run.
type Job struct {
	id     string
	done   chan struct{}
	result apitype.Run
}

// Begin starts run. Only its owner, a key of the caller's choosing, can find it again.
func (rs *Runs) Begin(owner string, run func() apitype.Run) *Job {
	j := &Job{id: uuid.NewString(), done: make(chan struct{})}
	key := [2]string{owner, j.id}
	rs.byKey.Store(key, j)
	go func() {
		j.result = run()
		close(j.done)
		time.AfterFunc(kept, func() { rs.byKey.Delete(key) })
	}()
	return j
}

// Forget drops a run whose result has been delivered.
func (rs *Runs) Forget(owner string, j *Job) { rs.byKey.Delete([2]string{owner, j.id}) }

// Find returns the owner's run with this id, or nil.
func (rs *Runs) Find(owner, id string) *Job {
	j, _ := rs.byKey.Load([2]string{owner, id})
	job, _ := j.(*Job)
	return job
}

// Await returns the run's result, or that it is still running once patience has run out.
func (j *Job) Await(ctx context.Context, patience time.Duration) (apitype.Run, error) {
	select {
	case <-j.done:
		return j.result, nil
	case <-ctx.Done():
		return apitype.Run{}, context.Cause(ctx)
	case <-time.After(patience):
		return apitype.Run{Outcome: apitype.RunRunning, ID: j.id, Outputs: map[string]string{}, Hint: "It goes on. Call task_get with this id to wait for its result."}, nil
	}
}
