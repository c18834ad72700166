package element

import (
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// reserveStep is how many numbers one write of the counter file reserves.
const reserveStep = 1000

// Refs is the one table of short refs such as e12. A number is never given out twice, not even by a later
// worker, so an old ref is stale and never another element.
type Refs struct {
	mu       sync.Mutex
	path     string
	last     int // the newest number given out
	reserved int // the counter file promises that no number above this was given out
	oldest   int
	numbers  map[Handle]int
	handles  map[int]Handle
}

// NewRefs returns a table that keeps its counter in the file at path.
func NewRefs(path string) *Refs {
	text, _ := os.ReadFile(path) // A new computer has no counter yet.
	last, _ := strconv.Atoi(string(text))
	return &Refs{path: path, last: last, reserved: last, oldest: last + 1, numbers: map[Handle]int{}, handles: map[int]Handle{}}
}

// Of returns the element's ref, giving it one if it has none yet.
func (r *Refs) Of(h Handle) string { return "e" + strconv.Itoa(r.number(h)) }

func (r *Refs) number(h Handle) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n, ok := r.numbers[h]; ok {
		return n
	}
	r.last++
	if r.last > r.reserved {
		r.reserve()
	}
	r.numbers[h], r.handles[r.last] = r.last, h
	for ; len(r.handles) > limits.Refs; r.oldest++ {
		delete(r.numbers, r.handles[r.oldest])
		delete(r.handles, r.oldest)
	}
	return r.last
}

func (r *Refs) reserve() {
	r.reserved += reserveStep
	err := os.MkdirAll(filepath.Dir(r.path), 0o700)
	if err == nil {
		err = os.WriteFile(r.path+".new", []byte(strconv.Itoa(r.reserved)), 0o600)
	}
	if err == nil {
		err = os.Rename(r.path+".new", r.path)
	}
	if err != nil { // A full disk must not blind the agent that could clean it up.
		log.Printf("keep the ref counter: %v", err)
	}
}

// known returns the element's number without giving it one.
func (r *Refs) known(h Handle) (int, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, ok := r.numbers[h]
	return n, ok
}

// Resolve returns the element that a ref was given to. Its source must still check that the element lives.
func (r *Refs) Resolve(ref string) (Handle, error) {
	// Models often copy the brackets along with the ref.
	bare := strings.TrimPrefix(strings.Trim(ref, "[] "), "ref=")
	digits, ok := strings.CutPrefix(bare, "e")
	n, err := strconv.Atoi(digits)
	if !ok || err != nil {
		return Handle{}, fault.New(fault.InvalidArgument, "%.40q is not a ref", ref).
			Try("Pass a ref such as e12 from desktop_read or browser_snapshot.")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	h, ok := r.handles[n]
	if !ok {
		return h, Stale(bare)
	}
	return h, nil
}

// Stale is the error for a ref whose element has gone.
func Stale(ref string) error {
	return fault.New(fault.StaleRef, "the element %s is no longer there", ref).
		Try("Read again with browser_snapshot or desktop_read, and use a ref from the new outline.")
}
