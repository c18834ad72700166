package browser

import (
	"context"
	"fmt"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// listedTabs is the most tabs that an outline names.
const listedTabs = 30

// Snapshot describes a tab: its address and title, the other tabs, and its dialog or its outline.
// Looking changes nothing, so it does not start the browser.
func (b *Browser) Snapshot(ctx context.Context, request wire.SnapshotRequest) (wire.Outline, error) {
	in := b.running()
	if in == nil {
		return wire.Outline{Text: "# The browser is not running. browser_action with navigate starts it.\n"}, nil
	}
	t, err := in.tab(request.Tab)
	if err != nil {
		return wire.Outline{}, err
	}
	r, err := t.read(ctx)
	dialog := t.openDialog()
	url, title := t.address()
	var body string
	switch {
	case fault.Is(err, fault.DialogOpen) && dialog != nil:
		body = fmt.Sprintf("dialog: %s %s\n# The page is blocked until browser_action with dialog answers.\n", dialog.Kind, element.Quote(dialog.Text))
	case err != nil:
		return wire.Outline{}, err
	default:
		t.remember(r)
		url, title = t.addressOf(r)
		if body, err = b.config.Writer.Outline(r.elements, request.Query, request.Cursor); err != nil {
			return wire.Outline{}, err
		}
	}
	var head strings.Builder
	fmt.Fprintf(&head, "url: %s\ntitle: %s\n", element.Quote(url), element.Quote(title))
	tabs := in.listTabs(0)
	for _, other := range tabs[max(0, len(tabs)-listedTabs):] {
		fmt.Fprintf(&head, "tab %d:", other.Tab)
		if other.Tab == t.number {
			head.WriteString(" this page")
		} else {
			fmt.Fprintf(&head, " %s %s", element.Quote(other.Title), element.Quote(other.URL))
		}
		if other.Current {
			head.WriteString(" (current)")
		}
		head.WriteByte('\n')
	}
	return wire.Outline{Text: head.String() + body}, nil
}

// address is the tab's URL and title as the browser last told them.
func (t *tab) address() (url, title string) {
	t.in.mu.Lock()
	defer t.in.mu.Unlock()
	return brief(t.url, 2000), brief(t.title, 200)
}

// addressOf prefers the page's own word, which is fresher, except on the browser's error page.
func (t *tab) addressOf(r *reading) (url, title string) {
	if strings.HasPrefix(r.URL, "chrome-error:") {
		return t.address()
	}
	return brief(r.URL, 2000), brief(r.Title, 200)
}
