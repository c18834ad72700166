package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// document is what one frame shows, until it navigates.
type document struct {
	tab     *tab
	session cdp.Session
	frame   string
	world   string // the unique id of its isolated world

	// Guarded by the instance's lock.
	owner  node           // the frame element that holds it; zero for the top document
	frames map[int]string // the frame that each of its frame elements holds
}

// node is an element of a document, and the key of its ref. Neither part is ever reused.
type node struct {
	doc *document
	id  int
}

// step is a call of one of the methods in script/agent.js. Its result is decoded into result, unless that is nil.
type step struct {
	result any
	call   []any
}

func ask(result any, method string, args ...any) step {
	return step{result, append([]any{method}, args...)}
}

// refusal is the page script's reason for not doing a step.
type refusal struct{ Problem, Detail string }

func (r *refusal) Error() string { return r.Problem + " " + r.Detail }

// errLeft means that the document went away before or during a call.
var errLeft = &refusal{Problem: "stale"}

func isRefusal(err error, problem string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.Problem == problem
}

// run does steps in the document's isolated world, in one round trip.
func (d *document) run(ctx context.Context, steps ...step) error {
	return d.runWithin(ctx, limits.BrowserAnswer, steps...)
}

func (d *document) runWithin(ctx context.Context, patience time.Duration, steps ...step) error {
	if err := d.tab.blocked(); err != nil {
		return err
	}
	var reply struct {
		ExceptionDetails *exception
		Result           struct {
			Value struct {
				Results []any
				Refusal *refusal
			}
		}
	}
	value := &reply.Result.Value
	for _, s := range steps {
		value.Results = append(value.Results, s.result) // Decoding fills what these point to.
	}
	err := d.tab.wait(ctx, patience, d.send(steps...), &reply)
	switch {
	case err != nil:
		return d.explain(err)
	case reply.ExceptionDetails != nil:
		return fmt.Errorf("read the page: %s", brief(reply.ExceptionDetails.String(), 300))
	case value.Refusal != nil:
		return value.Refusal
	}
	return nil
}

// send starts steps without waiting for them.
func (d *document) send(steps ...step) *cdp.Call {
	calls := make([][]any, len(steps))
	for i, s := range steps {
		calls[i] = s.call
	}
	program, _ := json.Marshal(calls) // Arguments are strings, numbers and flat structs.
	return d.session.Start("Runtime.evaluate", cdp.Params{
		"expression": "computer.run(" + string(program) + ")", "uniqueContextId": d.world, "awaitPromise": true, "returnByValue": true,
	})
}

// explain turns the protocol's many ways of saying that a document has gone into one.
func (d *document) explain(err error) error {
	if _, refused := errors.AsType[*cdp.Error](err); !refused && !errors.Is(err, cdp.ErrGone) {
		return err
	}
	if cause := d.tab.blocked(); cause != nil {
		return cause
	}
	return errLeft
}

// description is what the browser itself knows of an element.
type description struct {
	BackendNodeID int
	FrameID       string
}

func (n node) describe(ctx context.Context) (description, error) {
	d := n.doc
	var object struct {
		Result           remoteObject
		ExceptionDetails *exception
	}
	var reply struct{ Node description }
	err := d.tab.call(ctx, d.session, "Runtime.evaluate", cdp.Params{"expression": fmt.Sprintf("computer.elementOf(%d)", n.id), "uniqueContextId": d.world}, &object)
	if err != nil {
		return reply.Node, d.explain(err)
	}
	if object.ExceptionDetails != nil {
		return reply.Node, errLeft
	}
	defer d.session.Start("Runtime.releaseObject", cdp.Params{"objectId": object.Result.ObjectID})
	err = d.tab.call(ctx, d.session, "DOM.describeNode", cdp.Params{"objectId": object.Result.ObjectID}, &reply)
	return reply.Node, d.explain(err)
}

// inner returns the document inside a frame element, or nil if it has none yet.
func (n node) inner(ctx context.Context) (*document, error) {
	t := n.doc.tab
	lookup := func() *document {
		inner := t.documents[n.doc.frames[n.id]]
		if inner != nil {
			inner.owner = n
		}
		return inner
	}
	if inner := locked(t.in, lookup); inner != nil {
		return inner, nil
	}
	described, err := n.describe(ctx)
	if err != nil {
		return nil, err
	}
	return locked(t.in, func() *document {
		if n.doc.frames == nil {
			n.doc.frames = map[int]string{}
		}
		n.doc.frames[n.id] = described.FrameID
		return lookup()
	}), nil
}

// outer returns the frame element that holds the document, and whether there is one.
func (d *document) outer() (node, bool) {
	owner := locked(d.tab.in, func() node { return d.owner })
	return owner, owner.doc != nil
}

// document returns the tab's top document, waiting out the moment between two.
func (t *tab) document(ctx context.Context) (*document, error) {
	if err := t.blocked(); err != nil {
		return nil, err
	}
	ctx, stop := t.whileUsable(ctx)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, limits.BrowserAnswer, errLoading)
	defer cancel()
	var d *document
	err := t.in.await(ctx, func() bool {
		d = t.top()
		return d != nil
	})
	return d, err
}

// onTop runs fn on the top document, and again on its successor if the page navigates meanwhile.
func (t *tab) onTop(ctx context.Context, fn func(*document) error) error {
	for attempt := 0; ; attempt++ {
		d, err := t.document(ctx)
		if err != nil {
			return err
		}
		if err = fn(d); !errors.Is(err, errLeft) {
			return err
		}
		if attempt == 20 {
			return errLoading
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

// pollInterval is the pause between two looks at something that sends no event.
const pollInterval = 20 * time.Millisecond

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
