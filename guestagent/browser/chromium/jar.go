package chromium

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
)

const (
	saveDelay   = 400 * time.Millisecond
	saveTimeout = time.Second
	// storageDelay outlasts the second for which Chromium holds back a change of local storage. Nothing makes it write sooner.
	storageDelay = 1300 * time.Millisecond
)

// Jar keeps a copy of the cookies in the profile. Chromium writes its own only every 30 seconds and drops
// session cookies when it quits, so without the copy a restart, a crash or a fork would log the user out.
type Jar struct {
	browser cdp.Session
	path    string
	open    func() bool
	due     atomic.Bool
	touched atomic.Pointer[time.Time]

	mu       sync.Mutex
	restored bool
	saved    []byte
}

// NewJar returns the jar of a browser that has just started. It saves nothing before Restore, nor once open
// says that the last window has closed, which is when Chromium deletes its session cookies.
func NewJar(browser cdp.Session, profile string, open func() bool) *Jar {
	return &Jar{browser: browser, open: open, path: filepath.Join(profile, "computer-cookies.json")}
}

// Restore gives the browser the cookies that were last saved.
func (j *Jar) Restore(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	var cookies []json.RawMessage
	j.saved, _ = os.ReadFile(j.path) // A new profile has none.
	if json.Unmarshal(j.saved, &cookies) == nil && len(cookies) > 0 {
		err := j.browser.Call(ctx, "Storage.setCookies", cdp.Params{"cookies": cookies}, nil)
		if _, refused := errors.AsType[*cdp.Error](err); refused { // One bad cookie must not cost the rest.
			for _, cookie := range cookies {
				_ = j.browser.Call(ctx, "Storage.setCookies", cdp.Params{"cookies": []json.RawMessage{cookie}}, nil)
			}
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	j.restored = true
	return nil
}

// Touch says that cookies may have changed. They are saved shortly after.
func (j *Jar) Touch() {
	j.touched.Store(new(time.Now()))
	if !j.due.Swap(true) {
		time.AfterFunc(saveDelay, func() {
			j.due.Store(false)
			j.Save()
		})
	}
}

// Flush returns once the cookies, and what pages have put in local storage so far, are in the profile.
func (j *Jar) Flush(ctx context.Context) {
	if touched := j.touched.Load(); touched != nil {
		select {
		case <-time.After(storageDelay - time.Since(*touched)):
		case <-ctx.Done():
		}
	}
	j.Save()
}

// Save writes the cookies now, if they have changed.
func (j *Jar) Save() {
	j.mu.Lock()
	defer j.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), saveTimeout)
	defer cancel()
	var reply struct{ Cookies json.RawMessage }
	if !j.restored || j.browser.Call(ctx, "Storage.getCookies", nil, &reply) != nil || !j.open() || bytes.Equal(reply.Cookies, j.saved) {
		return
	}
	err := os.WriteFile(j.path+".new", reply.Cookies, 0o600)
	if err == nil {
		err = os.Rename(j.path+".new", j.path)
	}
	if err != nil {
		log.Printf("save the browser's cookies: %v", err)
		return
	}
	j.saved = reply.Cookies
}
