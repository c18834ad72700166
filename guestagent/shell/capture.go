package shell

import (
	"fmt"

	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// markBytes is room for the line that marks a cut.
const markBytes = 48

// capture keeps the two ends of a stream of any length.
type capture struct {
	head, tail []byte
	total      int64
}

func (c *capture) add(p []byte) {
	c.total += int64(len(p))
	c.head = append(c.head, p[:min(len(p), limits.TextBytes-len(c.head))]...)
	if len(c.tail) > 2*limits.TextBytes {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-limits.TextBytes:]...)
	}
	c.tail = append(c.tail, p[max(0, len(p)-limits.TextBytes):]...)
}

// size is what the whole text would cost, or at least more than any budget.
func (c *capture) size() int {
	if c.total > limits.TextBytes {
		return limits.TextBytes + 1
	}
	return clip.Size(c.head)
}

// text gives all of the stream, or its two ends around a mark.
func (c *capture) text(budget int) (text string, cut bool) {
	if c.size() <= budget {
		return string(c.head), false
	}
	half := (budget - markBytes) / 2
	head, tail := clip.ToLineEnd(clip.Head(c.head, half)), clip.FromLineStart(clip.Tail(c.tail, half))
	return fmt.Sprintf("%s\n[... %d bytes cut ...]\n%s", head, c.total-int64(len(head)+len(tail)), tail), true
}

// share fits both streams into one result. Each is sure of half the room and may use what the
// other leaves, so that a flood on one never hides a short message on the other.
func share(stdout, stderr *capture) (out, errs string, cut bool) {
	out, outCut := stdout.text(limits.TextBytes - min(stderr.size(), limits.TextBytes/2))
	errs, errsCut := stderr.text(limits.TextBytes - min(stdout.size(), limits.TextBytes/2))
	return out, errs, outCut || errsCut
}
