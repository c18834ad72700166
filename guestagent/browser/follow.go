package browser

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Followed is a field whose content is followed while a person teaches, a password's too.
type Followed struct {
	// Kind is line, lines, stepped (a number or a date), choice or dial.
	Kind   string
	Before string

	node  node
	token string
	told  *string // guarded by the instance's lock
}

// Follow begins to follow a field, in place of any other. It returns nil for an element that is none.
func (b *Browser) Follow(ctx context.Context, h element.Handle) *Followed {
	n, err := nodeOf(h)
	if err != nil {
		return nil
	}
	f := &Followed{node: n, token: rand.Text()}
	if n.doc.run(ctx, ask(f, "follow", n.id, f.token)) != nil || f.Kind == "" {
		f.Stop()
		return nil
	}
	in := n.doc.tab.in
	in.update(func() { in.followed = f })
	return f
}

func (in *instance) noteEdit(word string) {
	if f := in.followed; f != nil {
		if content, ok := strings.CutPrefix(word, f.token); ok {
			f.told = &content
		}
	}
}

// Content is what the field holds, or last held if it has gone.
func (f *Followed) Content(ctx context.Context) string {
	content := f.Before
	if told := locked(f.node.doc.tab.in, func() *string { return f.told }); told != nil {
		content = *told
	}
	_ = f.node.doc.runWithin(ctx, glance, ask(&content, "held", f.node.id))
	return content
}

// Stop ends the following.
func (f *Followed) Stop() {
	in := f.node.doc.tab.in
	in.update(func() { in.followed = nil })
	f.node.doc.send(ask(nil, "unfollow"))
}

// Answer is how a page's dialog was closed.
type Answer struct {
	wire.Dialog
	Accepted bool
	// Typed is a prompt's answer, unless it is the one that the page suggested.
	Typed string
}

func (t *tab) noteAnswer(e cdp.Event) {
	if t.dialog == nil {
		return
	}
	p := decode[struct {
		Result    bool
		UserInput string
	}](e)
	if t.in.answer = (&Answer{Dialog: t.dialog.Dialog, Accepted: p.Result}); p.UserInput != t.dialog.suggestion {
		t.in.answer.Typed = p.UserInput
	}
}

// TakeAnswer returns the last answer to a dialog, once.
func (b *Browser) TakeAnswer() (answer *Answer) {
	if in := b.running(); in != nil {
		in.update(func() { answer, in.answer = in.answer, nil })
	}
	return answer
}

// WatchChooser prepares ChosenFiles for a file chooser that operating an element may open.
func (p *Page) WatchChooser(h element.Handle) {
	if n, ok := h.Key.(node); ok {
		p.tab.in.update(func() { p.tab.chooser = nil })
		n.doc.session.Start("Page.enable", cdp.Params{"enableFileChooserOpenedEvent": true})
	}
}

// ChosenFiles returns the paths in the input whose file chooser opened last, and false if the page has dropped that input.
func (p *Page) ChosenFiles(ctx context.Context) (paths []string, known bool) {
	t := p.tab
	c := locked(t.in, func() *chooser { return t.chooser })
	if c == nil {
		return nil, false
	}
	const group = "chosen"
	defer c.session.Start("Runtime.releaseObjectGroup", cdp.Params{"objectGroup": group})
	var input struct{ Object remoteObject }
	if t.call(ctx, c.session, "DOM.resolveNode", cdp.Params{"backendNodeId": c.BackendNodeID, "objectGroup": group}, &input) != nil {
		return nil, false
	}
	for {
		var file struct{ Result remoteObject }
		var info struct{ Path string }
		next := fmt.Sprintf("function () { return this.files[%d]; }", len(paths))
		if t.call(ctx, c.session, "Runtime.callFunctionOn", cdp.Params{"objectId": input.Object.ObjectID, "functionDeclaration": next}, &file) != nil {
			return nil, false
		}
		if file.Result.ObjectID == "" {
			return paths, true
		}
		if t.call(ctx, c.session, "DOM.getFileInfo", cdp.Params{"objectId": file.Result.ObjectID}, &info) != nil {
			return nil, false
		}
		paths = append(paths, info.Path)
	}
}

// Visit is an entry of a tab's history.
type Visit struct {
	ID int
	// UserTypedURL is the address before any redirection.
	UserTypedURL string
}

// History returns the tab's visits, and the index of the present one.
func (p *Page) History(ctx context.Context) (visits []Visit, present int) {
	var history struct {
		CurrentIndex int
		Entries      []Visit
	}
	_ = p.tab.session.Call(ctx, "Page.getNavigationHistory", nil, &history) // A tab that has closed has none.
	return history.Entries, history.CurrentIndex
}
