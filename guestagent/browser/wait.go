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

// wait waits for text or a target to show. With neither, it waits for ms, or else for all that is still loading.
func (a *action) wait(ctx context.Context) error {
	patience := time.Duration(a.Ms) * time.Millisecond
	if a.Text+a.Ref+a.Selector == "" {
		if patience == 0 {
			a.began = time.Time{}
		}
		return sleep(ctx, patience)
	}
	patience = cmp.Or(patience, limits.BrowserWait)
	for deadline := time.Now().Add(patience); ; {
		looked := time.Now()
		missing, err := a.missing(ctx)
		if errors.Is(err, errLoading) || errors.Is(err, errHung) {
			missing = "the page"
		} else if err != nil || missing == "" {
			a.began = time.Now()
			return err
		}
		if time.Now().After(deadline) {
			return fault.New(fault.Timeout, "%s did not appear in %v", missing, patience).Try("Call browser_snapshot to see what the page shows.")
		}
		// On a large page, leave the page at least as much time as the looking takes.
		if err := sleep(ctx, min(max(2*pollInterval, time.Since(looked)), time.Until(deadline))); err != nil {
			return err
		}
	}
}

// missing names the awaited thing that does not show yet.
func (a *action) missing(ctx context.Context) (string, error) {
	var m matches
	var err error
	switch {
	case a.Ref != "":
		err = a.target.doc.run(ctx, ask(&m.Shown, "shows", a.target.id))
	case a.Selector != "":
		m, err = a.tab.search(ctx, a.Selector)
	default:
		m.Shown = true
	}
	if err != nil || !m.Shown {
		return "the element " + brief(a.Ref+a.Selector, 100), err
	}
	if a.Text == "" {
		return "", nil
	}
	r, err := a.tab.read(ctx)
	if err != nil || shows(r.elements, a.Text) {
		return "", err
	}
	return "the text " + element.Quote(brief(a.Text, 100)), nil
}

// shows reports whether the text is on the page in any letter case, even across a link or a line's end.
func shows(elements []element.Element, text string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(strings.ToLower(s)), "") }
	var page strings.Builder
	for _, e := range elements {
		page.WriteString(e.Name)
		if e.Role != "link" {
			page.WriteString(e.Value)
		}
	}
	return strings.Contains(squeeze(page.String()), squeeze(text))
}
