package browser

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
)

// stage is how far the tab's own navigation has come.
type stage int

const (
	parsed  stage = iota
	awaited       // the server has not answered; the page cannot be asked anything meanwhile
	arrived
)

// traffic is what a tab is loading.
type traffic struct {
	stage  stage
	loader string // the id of the awaited navigation, which is also that of its request
	// intended is when the page last asked to navigate or to open a window, until that has begun.
	intended time.Time
	grace    time.Duration        // how long that may take
	loading  map[string]time.Time // frames, by id
	requests map[string]request
	// stirred is when a request or a load last began.
	stirred time.Time
	// timing is when the page began to wait for timeouts that followed input, until they are over.
	timing time.Time
	// The outcome of the last navigation.
	status           int
	failure, refused string
	landed           time.Time
}

type request struct {
	began              time.Time
	method, url, frame string
	document, endless  bool
}

func newTraffic() traffic {
	return traffic{loading: map[string]time.Time{}, requests: map[string]request{}}
}

// intentGrace is how long a navigation that was asked for may take to begin. Some never do, such as mailto.
const intentGrace = 500 * time.Millisecond

// intend notes that a navigation or a download is about to begin.
func (t *tab) intend(grace time.Duration) {
	t.intended, t.stirred, t.grace = time.Now(), time.Now(), grace
	time.AfterFunc(grace, func() { t.in.update(func() {}) })
}

// fetching reports whether a request or a frame's load that began after since is under way.
func (t *traffic) fetching(since time.Time) bool {
	if t.intended.After(since) && time.Since(t.intended) < t.grace {
		return true
	}
	for _, began := range t.loading {
		if began.After(since) {
			return true
		}
	}
	for _, r := range t.requests {
		if !r.endless && r.began.After(since) {
			return true
		}
	}
	return false
}

func (t *tab) handleLoading(e cdp.Event) {
	now := time.Now()
	frame := func() string { return decode[struct{ FrameID string }](e).FrameID }
	switch e.Method {
	case "Page.frameRequestedNavigation", "Page.windowOpen":
		t.intend(intentGrace)
		if p := decode[struct{ Reason, URL string }](e); strings.HasPrefix(p.Reason, "formSubmission") {
			t.in.wrote = now
			t.noteForm(p.URL)
		}
	case "Page.frameStartedNavigating":
		p := decode[struct{ FrameID, LoaderID, NavigationType string }](e)
		if p.NavigationType == "sameDocument" || p.NavigationType == "historySameDocument" {
			return
		}
		t.intended, t.stirred, t.loading[p.FrameID] = time.Time{}, now, now
		if p.FrameID == t.id {
			t.stage, t.loader, t.status, t.failure = awaited, p.LoaderID, 0, ""
		}
	case "Page.navigatedWithinDocument":
		t.intended = time.Time{}
	case "Page.frameNavigated":
		f := decode[struct {
			Frame struct{ ID, LoaderID, UnreachableURL string }
		}](e).Frame
		// The old document's requests may end without a word.
		maps.DeleteFunc(t.requests, func(id string, r request) bool { return id != f.LoaderID && (f.ID == t.id || r.frame == f.ID) })
		if f.ID == t.id {
			t.stage, t.landed, t.refused, t.stirred = arrived, now, f.UnreachableURL, now
			t.loading = map[string]time.Time{t.id: now}
		}
	case "Page.domContentEventFired":
		if e.Session == t.session && t.stage == arrived {
			t.stage = parsed
		}
	case "Page.frameStoppedLoading":
		id := frame()
		if delete(t.loading, id); id == t.id {
			t.stage = parsed
		}
	case "Page.frameDetached":
		if p := decode[struct{ FrameID, Reason string }](e); p.Reason != "swap" {
			delete(t.loading, p.FrameID)
			maps.DeleteFunc(t.requests, func(_ string, r request) bool { return r.frame == p.FrameID })
		}
	}
}

func (t *tab) handleNetwork(e cdp.Event) {
	switch e.Method {
	case "Network.requestWillBeSent":
		p := decode[struct {
			RequestID, FrameID, Type string
			Request                  struct{ Method, URL string }
		}](e)
		r := request{
			began: time.Now(), method: p.Request.Method, url: loggable(p.Request.URL), frame: p.FrameID, document: p.Type == "Document",
			// Nothing that the page shows waits for these to end.
			endless: p.Type == "EventSource" || p.Type == "Media" || p.Type == "Ping" || p.Type == "Prefetch" || p.Type == "Other",
		}
		if t.requests[p.RequestID] = r; !r.endless {
			t.stirred = r.began
		}
		if r.method != "GET" && r.method != "HEAD" {
			t.in.wrote = r.began
			t.noteRequest(r)
		}
	case "Network.webSocketFrameSent":
		t.in.wrote = time.Now()
	case "Network.responseReceived":
		p := decode[struct {
			RequestID string
			Response  struct{ Status int }
		}](e)
		r, known := t.requests[p.RequestID]
		if r.document && r.frame == t.id {
			t.status = p.Response.Status
		}
		if known && p.Response.Status >= 400 && !isFavicon(r.url) {
			t.log("request", fmt.Sprintf("%s %s: status %d", r.method, r.url, p.Response.Status))
		}
		t.in.jar.Touch()
	case "Network.loadingFinished", "Network.loadingFailed":
		p := decode[struct {
			RequestID, ErrorText, BlockedReason string
			CorsErrorStatus                     struct{ CorsError string }
			Canceled                            bool
		}](e)
		r, known := t.requests[p.RequestID]
		delete(t.requests, p.RequestID)
		if p.Canceled && p.RequestID == t.loader && t.stage == awaited { // It became a download, or had no content.
			t.stage = parsed
			delete(t.loading, t.id)
		}
		if known && p.ErrorText+p.BlockedReason != "" && !p.Canceled && !isFavicon(r.url) {
			t.log("request", fmt.Sprintf("%s %s: %s %s%s", r.method, r.url, p.ErrorText, p.BlockedReason, p.CorsErrorStatus.CorsError))
			if r.document && r.frame == t.id {
				t.failure = p.ErrorText
			}
		}
		t.in.jar.Touch()
	}
}
