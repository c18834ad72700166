package recording

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/hold"
	"github.com/computer-mcp/computer-mcp/host/internal/webm"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

const (
	topic = "recordings"
	// idLayout makes a recording's id, which is its file's name, from when it began.
	idLayout  = "20060102-150405.000"
	extension = ".webm"
	// kbps keeps text sharp while it scrolls.
	kbps = 3000
)

// Library keeps each computer's recordings, and runs at most one for each. The files are its only record.
type Library struct {
	Dir    catalog.Dir
	Events *event.Bus
	Holds  *hold.Set

	computers sync.Map
}

// shelf is one computer's latest recording.
type shelf struct {
	// turn is held for the whole of a start or a stop.
	turn sync.Mutex
	// mu guards what follows.
	mu      sync.Mutex
	id      string
	running *Recording
	ending  string
	// collected is set once Stop has returned the latest recording.
	collected bool
}

func (l *Library) shelf(computerID string) *shelf {
	s, _ := l.computers.LoadOrStore(computerID, new(shelf))
	return s.(*shelf)
}

func (l *Library) folder(computerID string) string {
	return filepath.Join(l.Dir.Media(computerID), "recordings")
}

// Start begins a recording, and returns once it has its first frame.
func (l *Library) Start(ctx context.Context, computerID string, guest *link.Client) (none apitype.Recording, _ error) {
	s := l.shelf(computerID)
	s.turn.Lock()
	defer s.turn.Unlock()
	all, err := l.List(computerID)
	if err != nil {
		return none, err
	}
	var stored int64
	for _, r := range all {
		stored += r.Bytes
	}
	if stored >= limits.RecordingsBytes {
		return none, fault.New(fault.TooLarge, "this computer's recordings take %d GiB, which is the limit", stored>>30).
			Try("Delete some in the console, or from %s.", l.folder(computerID))
	}
	s.mu.Lock()
	busy := s.running != nil
	s.mu.Unlock()
	if busy {
		return none, fault.New(fault.Conflict, "the screen is already being recorded").Try("Run `computer-mcp record stop` first.")
	}
	id := time.Now().UTC().Format(idLayout)
	r, err := Start(ctx, guest, filepath.Join(l.folder(computerID), id+extension), Limits{Time: limits.RecordingTime, Bytes: limits.RecordingBytes, Kbps: kbps})
	if err != nil {
		return none, err
	}
	s.mu.Lock()
	s.id, s.running, s.ending, s.collected = id, r, "", false
	s.mu.Unlock()
	release := l.Holds.Begin("a recording")
	go func() {
		defer release()
		if err := l.settle(computerID, r); err != nil {
			log.Printf("recording %s: %v", id, err)
		}
	}()
	l.Events.Publish(topic, computerID)
	return l.Find(computerID, id)
}

// settle waits for a recording to end, and notes that it has.
func (l *Library) settle(computerID string, r *Recording) error {
	ending, err := r.Wait()
	s := l.shelf(computerID)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == r {
		s.running, s.ending = nil, ending
		l.Events.Publish(topic, computerID)
	}
	return err
}

// Stop ends the recording and returns it. One that has ended by itself is returned too, once.
func (l *Library) Stop(computerID string) (none apitype.Recording, _ error) {
	s := l.shelf(computerID)
	s.turn.Lock()
	defer s.turn.Unlock()
	s.mu.Lock()
	id, r, collected := s.id, s.running, s.collected
	s.collected = true
	s.mu.Unlock()
	if id == "" || collected {
		return none, fault.New(fault.Conflict, "the screen is not being recorded").Try("Run `computer-mcp record start`; `record list` shows earlier recordings.")
	}
	if r != nil {
		_, _ = r.Stop() // settle reports how it went.
		if err := l.settle(computerID, r); err != nil {
			return none, err
		}
	}
	return l.Find(computerID, id)
}

// List returns the recordings, newest first.
func (l *Library) List(computerID string) ([]apitype.Recording, error) {
	entries, err := os.ReadDir(l.folder(computerID))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := []apitype.Recording{}
	for _, entry := range slices.Backward(entries) {
		if id, ok := strings.CutSuffix(entry.Name(), extension); ok {
			if r, err := l.Find(computerID, id); err == nil {
				all = append(all, r)
			}
		}
	}
	return all, nil
}

// Find describes one recording.
func (l *Library) Find(computerID, id string) (apitype.Recording, error) {
	missing := fault.New(fault.NotFound, "there is no recording %.80q", id).Try("Run `computer-mcp record list`.")
	// Only a time can be an id, so no id leaves the folder.
	started, err := time.Parse(idLayout, id)
	if err != nil {
		return apitype.Recording{}, missing
	}
	r := apitype.Recording{ID: id, Path: filepath.Join(l.folder(computerID), id+extension), StartedAt: started}
	file, err := os.Open(r.Path)
	if err != nil {
		return r, missing
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return r, err
	}
	duration, _ := webm.Duration(file) // A damaged file is listed with none, so that it can be deleted.
	r.Bytes, r.Seconds = info.Size(), duration.Seconds()
	s := l.shelf(computerID)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.id == id {
		r.Running, r.EndedBy = s.running != nil, s.ending
	}
	return r, nil
}

// Delete removes a recording that has ended.
func (l *Library) Delete(computerID, id string) (apitype.Recording, error) {
	r, err := l.Find(computerID, id)
	if err != nil {
		return r, err
	}
	if r.Running {
		return r, fault.New(fault.Conflict, "this recording is still running").Try("Stop it first.")
	}
	defer l.Events.Publish(topic, computerID)
	return r, os.Remove(r.Path)
}
