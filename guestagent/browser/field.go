package browser

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// expect arranges for a step to be read back once the page has settled.
func (a *action) expect(check step, verdict func() error) { a.check, a.verdict = &check, verdict }

func (a *action) fill(ctx context.Context) error {
	if a.Secret != "" {
		return a.fillSecret(ctx)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(a.Text) // As every field does.
	var next string
	err := a.onTarget(ctx, func() error {
		a.began = time.Now()
		_, _, err := a.target.aim(ctx, need{Enabled: true}, ask(&next, "beginFill", a.target.id, text))
		return err
	})
	if err != nil {
		return err
	}
	var field struct {
		Exact, Formatted bool
		Held             string
	}
	a.expect(ask(&field, "readBack", a.target.id, text), func() error {
		switch a.result.Value = field.Held; {
		case field.Exact:
		case field.Formatted:
			a.result.Note = "The page reformatted the text."
		default:
			return fault.New(fault.NotVerified, "the text was typed, but the field now holds %q", field.Held).
				Try("The page changed or refused it. Check the format that the field asks for.")
		}
		return nil
	})
	a.sent = true
	switch {
	case next == "done":
		return nil
	case text == "":
		return a.tab.strike(ctx, "Delete")
	}
	return a.tab.call(ctx, a.target.doc.session, "Input.insertText", cdp.Params{"text": text}, nil)
}

// withoutEcho returns the earlier elements as if the filled field had already held its text and the focus.
// The result's value says that, so the changes need tell only what else happened.
func (a *action) withoutEcho(before, after []element.Element) []element.Element {
	isTarget := func(e element.Element) bool { return e.Key == a.target }
	i, j := slices.IndexFunc(before, isTarget), slices.IndexFunc(after, isTarget)
	if i < 0 || j < 0 {
		return before
	}
	before = slices.Clone(before)
	before[i].Value = after[j].Value
	before[i].States |= element.Focused
	return before
}

// choose picks an option of a <select>, or of a list that the page draws itself.
func (a *action) choose(ctx context.Context) error {
	var chosen *string
	err := a.onTarget(ctx, func() error {
		a.began = time.Now()
		_, _, err := a.target.aim(ctx, need{Enabled: true})
		if err == nil {
			err = a.target.doc.run(ctx, ask(&chosen, "choose", a.target.id, a.Text))
			a.sent = err == nil && chosen != nil || fault.Is(err, fault.DialogOpen)
		}
		return err
	})
	if err != nil {
		return err
	}
	if chosen == nil {
		return a.chooseDrawn(ctx)
	}
	var held string
	a.expect(ask(&held, "content", a.target.id), func() error {
		if a.result.Value = held; held != *chosen {
			return fault.New(fault.NotVerified, "%q was chosen, but the page changed it to %q", *chosen, held).Try("Call browser_snapshot to see why.")
		}
		return nil
	})
	return nil
}

func (a *action) chooseDrawn(ctx context.Context) error {
	list := a.target
	var open bool
	err := list.doc.run(ctx, ask(&open, "listState", list.id))
	if err == nil && !open {
		err = patiently(ctx, limits.BrowserUsable, func() error { return a.clickOn(ctx, list) })
	}
	if err != nil {
		return err
	}
	return patiently(ctx, limits.BrowserRequests, func() error {
		option := node{doc: list.doc}
		if err := list.doc.run(ctx, ask(&option.id, "option", list.id, a.Text)); err != nil {
			return err
		}
		return a.clickOn(ctx, option)
	})
}

// chooser is a file input that waits for its files.
type chooser struct {
	Mode          string
	BackendNodeID int
	session       cdp.Session
}

func (a *action) upload(ctx context.Context) error {
	paths, err := a.files()
	if err != nil {
		return err
	}
	input, err := a.fileInput(ctx)
	switch {
	case err != nil:
		return err
	case input == nil:
		return fault.New(fault.InvalidArgument, "the element is not a file input, and clicking it opened no file chooser").
			Try("Give the ref of the file input, or of the button that opens the chooser.")
	case len(paths) > 1 && input.Mode != "selectMultiple":
		return fault.New(fault.InvalidArgument, "the field takes one file, and %d were given", len(paths)).Try("Upload one at a time.")
	}
	a.sent = true
	return a.tab.call(ctx, input.session, "DOM.setFileInputFiles", cdp.Params{"files": paths, "backendNodeId": input.BackendNodeID}, nil)
}

// files checks the paths to upload. The browser would take a missing file without a word.
func (a *action) files() (paths []string, err error) {
	for line := range strings.Lines(a.Text) {
		path := strings.TrimRight(line, "\r\n")
		if path == "" {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(a.in.config.Workspace, path)
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || unix.Access(path, unix.R_OK) != nil {
			return nil, fault.New(fault.NotFound, "%.200q is not a file that can be read", path).Try("Check the path with files_list.")
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 {
		return nil, fault.New(fault.InvalidArgument, "upload needs a path in text").Try("Give one path a line.")
	}
	return paths, nil
}

// fileInput returns the target if it is a file input, hidden or not, and otherwise the one that a click on it opens.
func (a *action) fileInput(ctx context.Context) (*chooser, error) {
	var input *struct {
		ID       int
		Multiple bool
	}
	if err := a.onTarget(ctx, func() error { return a.target.doc.run(ctx, ask(&input, "fileInput", a.target.id)) }); err != nil {
		return nil, err
	}
	if input == nil {
		return a.clickCatchingChooser(ctx)
	}
	described, err := node{a.target.doc, input.ID}.describe(ctx)
	found := &chooser{BackendNodeID: described.BackendNodeID, session: a.target.doc.session}
	if input.Multiple {
		found.Mode = "selectMultiple"
	}
	return found, err
}
