package browser

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The isolated world, and the function by which it speaks unasked.
const (
	worldName   = "computer"
	bindingName = "computerTell"
)

type targetInfo struct{ TargetID, Type, URL, Title string }

// decode returns an event's parameters. A field that is missing or has another type stays zero.
func decode[T any](e cdp.Event) (params T) {
	_ = json.Unmarshal(e.Params, &params)
	return params
}

// handle applies one event to the state. It runs under the lock, and must not wait for the browser.
func (in *instance) handle(e cdp.Event) {
	t := in.sessions[e.Session.ID]
	switch domain, _, _ := strings.Cut(e.Method, "."); {
	case domain == "Target":
		in.handleTarget(e, t)
	case domain == "Browser":
		in.handleDownload(e)
	case t == nil:
	case domain == "Network":
		t.handleNetwork(e)
	default:
		t.handlePage(e)
		t.handleLoading(e)
		t.handleConsole(e)
	}
}

func (in *instance) handleTarget(e cdp.Event, parent *tab) {
	p := decode[struct {
		SessionID  string
		TargetInfo targetInfo
	}](e)
	session := in.process.Conn.Session(p.SessionID)
	switch e.Method {
	case "Target.attachedToTarget":
		in.attach(session, p.TargetInfo, e.Session, parent)
	case "Target.targetInfoChanged":
		if t := in.tabByID(p.TargetInfo.TargetID); t != nil {
			t.url, t.title = p.TargetInfo.URL, p.TargetInfo.Title
		}
	case "Target.detachedFromTarget":
		if t := in.sessions[p.SessionID]; t != nil {
			t.forget(session)
			if session == t.session {
				in.removeTab(t)
				maps.DeleteFunc(in.sessions, func(_ string, owner *tab) bool { return owner == t })
			}
		}
		delete(in.sessions, p.SessionID)
		session.Abandon()
		in.jar.Touch()
	}
}

// attach sets up a new tab, a frame in another process or a worker, which waits until that is done.
func (in *instance) attach(s cdp.Session, info targetInfo, parent cdp.Session, t *tab) {
	hasDocuments := info.Type == "page" || info.Type == "iframe"
	if t == nil && info.Type == "page" && !strings.HasPrefix(info.URL, "devtools:") {
		t = &tab{
			in: in, number: int(in.lastTab.Add(1)), id: info.TargetID, session: s, url: info.URL, title: info.Title,
			documents: map[string]*document{}, pageWorlds: map[string]string{}, traffic: newTraffic(),
		}
		t.resume()
		in.tabs = append(in.tabs, t) // It is taken to be in front until its first document says otherwise.
		in.intentsMet()
	}
	if t == nil || !hasDocuments && info.Type != "worker" {
		s.Start("Runtime.runIfWaitingForDebugger", nil)
		parent.Start("Target.detachFromTarget", cdp.Params{"sessionId": s.ID})
		return
	}
	in.sessions[s.ID] = t
	s.Start("Network.enable", cdp.Params{"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1})
	s.Start("Runtime.enable", nil)
	if hasDocuments {
		s.Start("Page.enable", nil)
		s.Start("Runtime.addBinding", cdp.Params{"name": bindingName, "executionContextName": worldName})
		s.Start("Page.addScriptToEvaluateOnNewDocument", cdp.Params{"source": in.agent, "worldName": worldName, "runImmediately": true})
		s.Start("Page.addScriptToEvaluateOnNewDocument", cdp.Params{"source": in.probe, "runImmediately": true})
		s.Start("Target.setAutoAttach", cdp.Params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})
	}
	s.Start("Runtime.runIfWaitingForDebugger", nil)
}

// forget drops the documents of a session whose process has let go of them.
func (t *tab) forget(s cdp.Session) {
	maps.DeleteFunc(t.documents, func(_ string, d *document) bool { return d.session == s })
}

func (t *tab) handlePage(e cdp.Event) {
	switch e.Method {
	case "Runtime.executionContextCreated":
		c := decode[struct {
			Context struct {
				UniqueID, Name string
				AuxData        struct {
					FrameID   string
					IsDefault bool
				}
			}
		}](e).Context
		if c.AuxData.IsDefault {
			t.pageWorlds[c.AuxData.FrameID] = c.UniqueID
		} else if c.Name == worldName {
			t.documents[c.AuxData.FrameID] = &document{tab: t, session: e.Session, frame: c.AuxData.FrameID, world: c.UniqueID}
		}
	case "Runtime.executionContextDestroyed":
		world := decode[struct{ ExecutionContextUniqueID string }](e).ExecutionContextUniqueID
		maps.DeleteFunc(t.documents, func(_ string, d *document) bool { return d.world == world })
		maps.DeleteFunc(t.pageWorlds, func(_, id string) bool { return id == world })
	case "Runtime.executionContextsCleared":
		t.forget(e.Session)
	case "Runtime.bindingCalled":
		t.hear(decode[struct{ Payload string }](e).Payload)
	case "Page.javascriptDialogOpening":
		p := decode[struct{ Type, Message, DefaultPrompt string }](e)
		t.dialog = &pageDialog{wire.Dialog{Kind: p.Type, Text: brief(p.Message, limits.ElementText)}, p.DefaultPrompt}
		t.interrupt(fault.New(fault.DialogOpen, "the page is blocked by its %s dialog %q", t.dialog.Kind, t.dialog.Text).
			Try("Answer it with browser_action dialog; accept false dismisses it."))
	case "Page.javascriptDialogClosed":
		t.noteAnswer(e)
		t.dialog = nil
		t.resume()
	case "Page.fileChooserOpened":
		p := decode[chooser](e)
		p.session, t.chooser = e.Session, &p
	case "Inspector.targetCrashed":
		t.forget(e.Session)
		if e.Session == t.session {
			t.traffic, t.dialog = newTraffic(), nil
			t.interrupt(errCrashed)
			t.log("crash", "the page's process ended")
		}
		e.Session.Abandon()
	case "Inspector.targetReloadedAfterCrash":
		if e.Session == t.session {
			t.resume()
		}
	}
}

// hear takes a word from script/agent.js.
func (t *tab) hear(word string) {
	switch word {
	case "busy":
		t.timing = time.Now()
	case "idle":
		t.timing = time.Time{}
	case "download":
		t.intend(limits.BrowserRequests)
	case "shown":
		t.in.promote(t)
		t.in.jar.Touch()
	case "hidden":
		if i := slices.Index(t.in.tabs, t); i > 0 && !t.born {
			t.in.tabs = slices.Insert(slices.Delete(t.in.tabs, i, i+1), 0, t)
		}
		t.born = true
	case "visible":
		t.born = true
	default:
		t.in.noteEdit(word)
		t.hearDeed(word)
	}
}
