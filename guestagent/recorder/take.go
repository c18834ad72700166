package recorder

import (
	"context"
	"math"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// catchUpTime is how long after one input the next may have to wait, so that it is not noted on a screen that is out of date.
const catchUpTime = 250 * time.Millisecond

// take is a demonstration under way.
type take struct {
	*scene.Stage
	memory
	began, lastInput time.Time
	entries          []*entry
	overflowed       bool

	// pending learns what the last input caused, when the next one comes.
	pending func(ctx context.Context, now *scene.Scene)
	typing  *typing
	pressed *press
	// scrolling is the last entry, if that is a turn of the wheel.
	scrolling *entry
	// The input goes to the browser's own bars, to a page's dialog or to a file chooser while one of these is set.
	toolbar *toolbar
	dialog  *scene.Scene
	chooser *chooser
}

// entry is a step whose texts are still as they were seen.
type entry struct {
	wire.TaughtStep
	handle element.Handle
	// when is the memory's clock as it was made, and url the address of its page.
	when int
	url  string
	// input is the parameter that takes the place of its value.
	input *value
	// idle marks a step that is kept only if it caused something.
	idle bool
	// doubt is a note for the reviewer.
	doubt string
	// inscription waits for the text that OCR finds where it points.
	inscription func() string
}

// add appends a step that was made in a scene, which may be nil.
func (t *take) add(s *scene.Scene, step wire.TaughtStep) *entry {
	step.AtSeconds = math.Round(time.Since(t.began).Seconds()*100) / 100
	e := &entry{TaughtStep: step, when: t.clock}
	if s != nil && s.Page != nil {
		e.url = s.Page.URL
	}
	// Cleaning leaves fewer, so there is room to spare.
	if t.overflowed = len(t.entries) >= 4*limits.WorkflowSteps; !t.overflowed {
		t.entries = append(t.entries, e)
	}
	t.scrolling = nil
	return e
}

// addOn appends a step on the element i of a scene, or on its window for -1.
func (t *take) addOn(s *scene.Scene, i int, step wire.TaughtStep) *entry {
	target, doubt := t.describe(s, i)
	step.Target = &target
	e := t.add(s, step)
	if e.doubt = doubt; i >= 0 {
		e.handle = s.Elements[i].Handle
	}
	return e
}

func (t *take) describe(s *scene.Scene, i int) (target wire.Target, doubt string) {
	if i < 0 {
		if target = s.Whole(); len(s.Elements) > 0 {
			target.Beside = s.Beside(max(s.Focused(), 0))
		}
		return target, ""
	}
	target, unique := s.Describe(i, t.echo)
	if !unique {
		doubt = "nothing tells its target from another like it, so it will stop there while both show"
	}
	return target, doubt
}

// expect arranges for a step to learn what it caused.
func (t *take) expect(e *entry, before *scene.Scene) {
	if before.Page != nil {
		before.Page.WatchChooser(e.handle)
	}
	t.pending = func(ctx context.Context, now *scene.Scene) {
		if w := scene.NewWindow(before, now); w != nil && t.opensChooser(ctx, e, before, *w) {
			return
		}
		if before.Page != nil && now.Page == nil && !before.Window.Active {
			now = t.CurrentTab(ctx) // An action reaches a page that is behind other windows.
		}
		// What a key changes depends on what was typed, and a choice may be the one that stands already.
		if e.Expect = scene.Effect(before, now); e.Expect == scene.Change && (e.Action == "select" || e.Action == "key" && e.Key != "enter") {
			e.Expect = ""
		}
	}
}

func (t *take) settle(ctx context.Context, patience time.Duration) {
	if watch, err := t.Desktop.Settler.Begin(); err == nil && patience > 0 {
		watch.Deadline = time.Now().Add(patience)
		_, _ = watch.Wait(ctx) // If this fails, the look that follows is only a little early.
	}
}

// catchUp is look, once the desktop has taken in the input before.
func (t *take) catchUp(ctx context.Context) *scene.Scene {
	if wait := catchUpTime - time.Since(t.lastInput); wait > 0 {
		t.settle(ctx, wait)
	}
	return t.look(ctx)
}

// look reads the active window, and completes the steps that waited to see it.
func (t *take) look(ctx context.Context) *scene.Scene {
	now := t.Active(ctx)
	t.see(now)
	t.scrolling = nil
	if t.typing != nil {
		t.typing.running = false
		t.checkEnter(ctx, now)
	}
	if pending := t.pending; pending != nil {
		t.pending = nil
		pending(ctx, now)
	}
	t.checkChooser(ctx, now)
	t.checkDialog(ctx, now)
	t.checkToolbar(ctx, now)
	return now
}

// see notes the texts of a scene, so that those that were there before any typing are known.
func (t *take) see(s *scene.Scene) {
	t.clock++
	t.meet(s.Title)
	for _, e := range s.Elements {
		t.meet(e.Name)
	}
}

// operate appends the step that a click on an element, or Space, amounts to.
func (t *take) operate(s *scene.Scene, i int, step wire.TaughtStep) *entry {
	if e := s.Elements[i]; meaning.Is(e.Role, meaning.Toggles) && step.Button == "" && len(step.Modifiers) == 0 && step.Clicks <= 1 {
		if step = (wire.TaughtStep{Action: "check"}); e.States&element.Checked != 0 && e.Role != "radio" {
			step.Action = "uncheck"
		}
	}
	e := t.addOn(s, i, step)
	t.expect(e, s)
	return e
}
