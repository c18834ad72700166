package container

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// readMessages follows a build, pull or import to its end, and writes what it prints to out.
// Engines report a failure in the stream, after a status of 200.
func readMessages(body io.Reader, out io.Writer) error {
	for decoder := json.NewDecoder(body); ; {
		var message struct{ Stream, Error string }
		if err := decoder.Decode(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if message.Error != "" {
			return errors.New(strings.TrimSpace(message.Error))
		}
		_, _ = io.WriteString(out, message.Stream)
	}
}

// aptProgress boils apt's thousands of lines down to one every few seconds.
type aptProgress struct {
	out     io.Writer
	partial []byte
	total   int
	counts  [3]int
	printed time.Time
}

var aptPhases = [...]struct{ prefix, word string }{{"Get:", "downloaded"}, {"Unpacking ", "unpacked"}, {"Setting up ", "set up"}}

func (a *aptProgress) Write(p []byte) (int, error) {
	a.partial = append(a.partial, p...)
	for {
		line, rest, whole := bytes.Cut(a.partial, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		a.line(string(line))
		a.partial = rest
	}
}

func (a *aptProgress) line(text string) {
	var upgraded, added int
	if _, err := fmt.Sscanf(text, "%d upgraded, %d newly installed", &upgraded, &added); err == nil {
		a.total, a.printed = upgraded+added, time.Now()
	}
	for i, phase := range aptPhases {
		if !strings.HasPrefix(text, phase.prefix) || a.counts[i] >= a.total {
			continue
		}
		a.counts[i]++
		// apt sets a few packages up while it still unpacks others, which would look like a step back.
		reached := i == 0 || a.counts[i-1] == a.total
		if a.counts[i] == a.total || reached && time.Since(a.printed) > 5*time.Second {
			fmt.Fprintf(a.out, "  %d of %d packages %s\n", a.counts[i], a.total, phase.word)
			a.printed = time.Now()
		}
	}
}

// aptErrors picks apt's own reasons out of a build's output.
func aptErrors(lines []string) string {
	var reasons []string
	for _, line := range lines {
		// Docker colours standard error.
		line = strings.NewReplacer("\x1b[91m", "", "\x1b[0m", "").Replace(line)
		if reason, ok := strings.CutPrefix(line, "E: "); ok && len(reasons) < 5 {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, "; ")
}
