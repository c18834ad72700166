package browser

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// nodeOf returns the node behind a handle, if its document is still showing.
func nodeOf(h element.Handle) (node, error) {
	n, ok := h.Key.(node)
	if !ok {
		return n, fault.New(fault.InvalidArgument, "that ref is not part of a web page").Try("Use desktop_action with it.")
	}
	if t := n.doc.tab; !locked(t.in, func() bool { return t.documents[n.doc.frame] == n.doc }) {
		return n, errLeft
	}
	return n, nil
}

// explainRefusal gives the page script's refusal a code and a next step. Other errors pass.
func explainRefusal(err error, name string) error {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		return err
	}
	switch r.Problem {
	case "stale":
		return element.Stale(name)
	case "covered":
		return fault.New(fault.TargetCovered, "the element %s is covered by %s", name, r.Detail).Try("Close or move what covers it, then try again.")
	case "disabled":
		return fault.New(fault.TargetDisabled, "the element %s is %s", name, cmp.Or(r.Detail, "disabled")).
			Try("Do what the page asks for first; browser_snapshot shows its state.")
	case "hidden":
		return fault.New(fault.NotFound, "the element %s is hidden, or cannot be scrolled into view", name).Try("Open the menu or section that holds it first.")
	case "moving":
		return fault.New(fault.TargetCovered, "the element %s keeps moving, and the input did not reach it", name).Try("Wait for the page to come to rest, then try again.")
	case "missing":
		return fault.New(fault.NotFound, "%s", r.Detail).Try("Call browser_snapshot to see what the page offers.")
	}
	return fault.New(fault.InvalidArgument, "%s", r.Detail).Try("Nothing was changed. Correct the argument, or use the action that suits the element.")
}

// patiently repeats attempt while it is refused for a reason that may pass.
func patiently(ctx context.Context, patience time.Duration, attempt func() error) error {
	for began, first := time.Now(), true; ; first = false {
		err := attempt()
		r, refused := errors.AsType[*refusal](err)
		if !refused || r.Problem == "stale" || r.Problem == "invalid" {
			return err
		}
		// Movement ends by itself, however slow the machine is, so it is worth more patience than a cover.
		if waited := time.Since(began); !first && waited > patience && (r.Problem != "moving" || waited > limits.BrowserAnswer/2) {
			return err
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

// onTarget runs attempt on the action's target once that is usable. A selector is looked up again each time.
func (a *action) onTarget(ctx context.Context, attempt func() error) error {
	return patiently(ctx, limits.BrowserUsable, func() (err error) {
		if a.Selector != "" {
			if a.target, err = a.tab.find(ctx, a.Selector); err != nil {
				return err
			}
		}
		if err = attempt(); a.Selector != "" && !a.sent && isRefusal(err, "stale") {
			return &refusal{Problem: "moving"} // The page replaced it; its successor may match.
		}
		return err
	})
}

// matches is what a selector finds. Hidden elements count only when no match shows.
type matches struct {
	Shown bool
	Count int
	IDs   []int
	Names []string
	nodes []node
}

// search looks in the top document and every frame that shows.
func (t *tab) search(ctx context.Context, selector string) (all matches, err error) {
	err = t.onTop(ctx, func(top *document) error {
		all = matches{}
		queue := []*document{top}
		for i := 0; i < min(len(queue), limits.BrowserFrames); i++ {
			d := queue[i]
			var found matches
			var frames []int
			steps := []step{ask(&found, "find", selector)}
			if locked(t.in, func() bool { return len(t.documents) > 1 }) {
				steps = append(steps, ask(&frames, "frames"))
			}
			if d == top {
				if err := d.run(ctx, steps...); err != nil {
					return err
				}
			} else if d.runWithin(ctx, framePatience, steps...) != nil {
				continue
			}
			all.add(d, found)
			for _, id := range frames {
				if inner, _ := (node{d, id}).inner(ctx); inner != nil {
					queue = append(queue, inner)
				}
			}
		}
		return nil
	})
	return all, err
}

func (m *matches) add(d *document, found matches) {
	if m.Shown && !found.Shown {
		return
	}
	if found.Shown && !m.Shown {
		*m = matches{Shown: true}
	}
	m.Count += found.Count
	m.Names = append(m.Names, found.Names...)
	for _, id := range found.IDs {
		m.nodes = append(m.nodes, node{d, id})
	}
}

// find returns the one element that a selector means.
func (t *tab) find(ctx context.Context, selector string) (node, error) {
	m, err := t.search(ctx, selector)
	switch {
	case err != nil:
		return node{}, err
	case m.Count == 0:
		return node{}, &refusal{"missing", "nothing matches the selector " + brief(selector, 100)}
	case m.Count == 1:
		return m.nodes[0], nil
	}
	choices := make([]string, min(len(m.nodes), 5))
	for i := range choices {
		choices[i] = m.Names[i] + " [ref=" + t.in.config.Writer.Refs.Of(element.Handle{Source: element.Page, Key: m.nodes[i]}) + "]"
	}
	return node{}, fault.New(fault.Ambiguous, "the selector %s matches %d elements: %s", brief(selector, 100), m.Count, strings.Join(choices, ", ")).
		Try("Use one of these refs, or a narrower selector.")
}

// need is what a target must be, beyond visible and uncovered.
type need struct {
	Enabled bool `json:"enabled"`
	Still   bool `json:"still"`
	Centre  bool `json:"centre"`
}

// spot is a point in a document's pixels.
type spot struct {
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Scrolled bool    `json:"scrolled"`
}

// aim brings the node's tab to the front, scrolls to the node, and returns a point of the top document at which
// input reaches it through every frame. The steps then run in the node's document.
func (n node) aim(ctx context.Context, want need, then ...step) (at spot, shown surface, err error) {
	t := n.doc.tab
	if _, framed := n.doc.outer(); framed {
		at, shown, err = n.aimThroughFrames(ctx, want)
		if isRefusal(err, "covered") || isRefusal(err, "hidden") { // In view in its frame need not be in view on the page.
			want.Centre = true
			at, shown, err = n.aimThroughFrames(ctx, want)
		}
		if err == nil && len(then) > 0 {
			err = n.doc.run(ctx, then...)
		}
	} else {
		err = n.doc.run(ctx, append([]step{ask(&shown, "surface"), ask(&at, "aim", n.id, want)}, then...)...)
	}
	if err != nil || shown.Focused && !shown.Hidden {
		return at, shown, err
	}
	if err = t.raise(ctx); err == nil && shown.Hidden {
		err = t.awaitShown(ctx)
	}
	return at, shown, err
}

func (n node) aimThroughFrames(ctx context.Context, want need) (at spot, shown surface, err error) {
	if err := n.doc.run(ctx, ask(&at, "aim", n.id, want)); err != nil {
		return at, shown, err
	}
	scrolled := at.Scrolled
	for owner, framed := n.doc.outer(); framed; owner, framed = owner.doc.outer() {
		var steps []step
		if scrolled { // A frame in another process scrolls its ancestors a moment later.
			steps = append(steps, ask(nil, "painted"))
		}
		if err := owner.doc.run(ctx, append(steps, ask(&at, "through", owner.id, at), ask(&shown, "surface"))...); err != nil {
			return at, shown, err
		}
	}
	return at, shown, nil
}
