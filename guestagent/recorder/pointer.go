package recorder

import (
	"context"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/ocr"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	doubleClickTime = 400 * time.Millisecond
	// slip is how many pixels the pointer may move in a click.
	slip = 6
	// placed are the roles in which it matters where the pointer is.
	placed = "canvas slider video"
)

// press is a button that went down.
type press struct {
	entry *entry
	scene *scene.Scene
	index int
	at    wire.Point
	time  time.Time
}

func near(a, b wire.Point) bool { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) <= slip }

// within gives a point in thousandths of a box.
func within(box wire.Box, at wire.Point) *wire.Point {
	part := func(offset, size int) int { return min(max(offset*1000/max(size-1, 1), 0), 1000) }
	return &wire.Point{X: part(at.X-box.X, box.Width), Y: part(at.Y-box.Y, box.Height)}
}

// aim returns the scene that pointer input at a point goes to, and the box of the window or pop-up there.
// The scene is nil where the input is no step of its own, and is judged by what comes of it.
func (t *take) aim(ctx context.Context, now *scene.Scene, at wire.Point) (*scene.Scene, wire.Box) {
	layer, ok := t.LayerAt(at)
	owner := slices.IndexFunc(now.Windows, func(w wire.Window) bool { return w.ID == layer.ID || layer.Popup && w.PID == layer.PID })
	switch {
	case ok && layer.PID == t.Browser.PID() && (t.chooser != nil || t.dialog != nil || layer.Popup && (t.typing != nil || t.toolbar != nil)):
		return nil, layer.Box
	case !ok || owner < 0:
		t.leave(ctx, now)
		t.followShell(now)
		return nil, layer.Box
	}
	s := now
	if w := now.Windows[owner]; w.ID != now.Window.ID {
		s = t.Read(ctx, w)
		t.see(s)
	}
	switch {
	case !image.Point(at).In(layer.Box.Rectangle()):
		t.leave(ctx, now)
		t.followTitleBar(now, s)
	case s.Page != nil && !layer.Popup && t.onToolbar(s, at):
		t.leave(ctx, now)
		t.useToolbar(ctx, s)
	default:
		t.toolbar = nil
		return s, layer.Box
	}
	return nil, layer.Box
}

// indexAt is the element at a point of a window or pop-up, or -1.
func indexAt(ctx context.Context, s *scene.Scene, box wire.Box, at wire.Point) int {
	if s.Page != nil && box != s.Window.Box { // The browser's own menu.
		return -1
	}
	return s.At(ctx, at, element.Handle{})
}

func (t *take) press(ctx context.Context, at wire.Point, click wire.TaughtStep) {
	last := t.pressed
	again := last != nil && time.Since(last.time) < doubleClickTime && near(last.at, at) &&
		last.entry.Action == "click" && last.entry.Button == click.Button && last.entry.Clicks < 3
	if t.pressed = nil; again {
		t.lastInput = time.Time{} // Waiting would make two clicks of a double one.
	}
	now := t.catchUp(ctx)
	if click.Button == "back" || click.Button == "forward" {
		t.leave(ctx, now)
		t.useToolbar(ctx, now)
		return
	}
	s, box := t.aim(ctx, now, at)
	if s == nil {
		return
	}
	i := indexAt(ctx, s, box, at)
	if again && (i < 0 && last.index < 0 || i >= 0 && s.Elements[i].Handle == last.entry.handle) {
		last.entry.Clicks, last.time, t.pressed = max(last.entry.Clicks, 1)+1, time.Now(), last
		t.expect(last.entry, last.scene)
		return
	}
	if i >= 0 && t.typing != nil && t.typing.element.Handle == s.Elements[i].Handle {
		t.typing.moved = true // It only moves the caret, or opens the field's own menu.
		return
	}
	t.leave(ctx, now)
	var e *entry
	if i >= 0 {
		e = t.clickOn(ctx, s, i, click)
	} else {
		e = t.addOn(s, -1, click)
		t.expect(e, s)
	}
	t.pressed = &press{e, s, i, at, time.Now()}
	switch {
	case i >= 0 && meaning.Is(s.Elements[i].Role, placed) && t.typing == nil:
		if e.Target.At = within(s.Elements[i].Box, at); s.Elements[i].Role == "canvas" {
			e.inscription = t.inscription(s.Elements[i].Box, at)
		}
	case i < 0:
		e.Target.At, e.doubt = within(s.Window.Box, at), "nothing there has a name, so it goes by its place in the window"
		if e.idle = s.Page != nil && box == s.Window.Box; !e.idle && s.App != "XTerm" {
			e.inscription = t.inscription(box, at)
		}
	}
}

// clickOn appends the steps of a click on an element.
func (t *take) clickOn(ctx context.Context, s *scene.Scene, i int, click wire.TaughtStep) *entry {
	if s.Page != nil {
		if h, ok := s.Page.Revealer(ctx, s.Elements[i].Handle); ok && s.IndexOf(h) >= 0 && (len(t.entries) == 0 || t.entries[len(t.entries)-1].Action != "hover") {
			t.addOn(s, s.IndexOf(h), wire.TaughtStep{Action: "hover"})
		}
	}
	e := t.operate(s, i, click)
	clicked := s.Elements[i]
	e.idle = meaning.Is(clicked.Role, "text heading terminal") && clicked.States&element.Clickable == 0 && click.Button == ""
	t.enter(ctx, s, i, e)
	return e
}

// inscription starts to read the text at a point from the screen as it is now, so that the input need not wait.
func (t *take) inscription(box wire.Box, at wire.Point) func() string {
	frame, err := t.Desktop.Screen.Capture()
	if err != nil {
		return nil
	}
	picture, engine := frame.RGBA(box.Rectangle().Intersect(frame.Bounds())), t.Reader.OCR
	read := sync.OnceValue(func() string {
		ctx, cancel := context.WithTimeout(context.Background(), limits.OCRTime)
		defer cancel()
		spot := image.Rect(at.X, at.Y, at.X+1, at.Y+1).Inset(-2 * slip)
		phrases, _ := engine.Read(ctx, picture, ocr.Options{Touching: spot}) // Without text, the step goes by its place.
		for _, reach := range []image.Rectangle{spot.Inset(2 * slip), spot} {
			if i := slices.IndexFunc(phrases, func(p ocr.Phrase) bool { return p.Box().Overlaps(reach) }); i >= 0 {
				return phrases[i].Text()
			}
		}
		return ""
	})
	go read()
	return read
}

// release turns a press into a drag if the pointer has travelled.
func (t *take) release(ctx context.Context, at wire.Point) {
	p := t.pressed
	if p == nil || near(p.at, at) {
		return
	}
	t.pressed = nil
	if t.typing != nil { // It selects text, or moves a slider.
		t.typing.moved = true
		return
	}
	layer, ok := t.LayerAt(at)
	if ok && layer.Popup && p.index >= 0 && p.scene.Elements[p.index].Role == "menu" { // Letting go on an item of a menu chooses it.
		t.press(ctx, at, wire.TaughtStep{Action: "click"})
		return
	}
	// What is dragged may push the rest aside, so the scene from before the press has the first word.
	s, j := p.scene, p.scene.Drawn(at)
	if ok && !layer.Popup && layer.ID != s.Window.ID {
		s, j = t.Read(ctx, layer.Window), -1
	} else if j < 0 && s.Page != nil {
		s = t.Read(ctx, s.Window)
	}
	if j < 0 {
		j = s.At(ctx, at, p.entry.handle)
	}
	e := p.entry
	to, doubt := t.describe(s, j)
	same := j >= 0 && s.Elements[j].Handle == e.handle
	switch {
	case j < 0:
		to.At, doubt = within(s.Window.Box, at), "nothing where it ends has a name, so it goes by its place in the window"
	case same || meaning.Is(s.Elements[j].Role, placed):
		to.At = within(s.Elements[j].Box, at)
	}
	if same {
		e.Target.At = within(s.Elements[j].Box, p.at)
	}
	if e.Action, e.To, e.inscription = "drag", &to, nil; doubt != "" {
		e.doubt = doubt
	}
}

func (t *take) hover(ctx context.Context, at wire.Point) {
	if t.pressed != nil { // It is part of a drag.
		return
	}
	now := t.catchUp(ctx)
	if layer, ok := t.LayerAt(at); ok && layer.PID == now.Window.PID && t.typing == nil {
		if i := indexAt(ctx, now, layer.Box, at); i >= 0 {
			e := t.addOn(now, i, wire.TaughtStep{Action: "hover"})
			e.idle = true
			t.expect(e, now)
		}
	}
}

func (t *take) wheel(ctx context.Context, at wire.Point, scroll wire.TaughtStep) {
	const mostSteps = 100
	if e := t.scrolling; e != nil && e.Direction == scroll.Direction && slices.Equal(e.Modifiers, scroll.Modifiers) && e.Steps+scroll.Steps <= mostSteps {
		e.Steps += scroll.Steps
		return
	}
	now := t.catchUp(ctx)
	s, box := t.aim(ctx, now, at)
	if s == nil {
		return
	}
	t.leave(ctx, now)
	i := indexAt(ctx, s, box, at)
	scroll.Steps = min(scroll.Steps, mostSteps)
	e := t.addOn(s, i, scroll)
	if e.doubt, t.scrolling = "", e; i < 0 {
		e.Target.At = within(s.Window.Box, at)
	}
}
