package element

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Outline writes the elements that match query, one a line, from cursor on, in at most limits.OutlineBytes.
// When more remain, the last line gives the cursor that continues.
func (w Writer) Outline(elements []Element, query, cursor string) (string, error) {
	if strings.TrimSpace(query) != "" {
		total := len(elements)
		if elements = Search(elements, query); len(elements) == 0 {
			return fmt.Sprintf("# none of %d elements matches the query\n", total), nil
		}
	}
	start, err := w.seek(elements, cursor)
	if err != nil {
		return "", err
	}
	return w.page(elements, start, limits.OutlineBytes), nil
}

// Opening is the start of an outline in at most limit bytes; its cursor continues in Outline.
func (w Writer) Opening(elements []Element, limit int) string { return w.page(elements, 0, limit) }

func (w Writer) page(elements []Element, start, limit int) string {
	const trailerBytes = 80
	b := make([]byte, 0, min(limit, 64*(len(elements)-start)))
	for i := start; i < len(elements); i++ {
		e, whole := &elements[i], len(b)
		for range min(e.Depth, maxIndent) {
			b = append(b, ' ')
		}
		if b = append(w.appendLine(b, e), '\n'); len(b) > limit-trailerBytes && i > start {
			cursor := strconv.Itoa(i)
			if e.Key != nil {
				cursor += w.Refs.Of(e.Handle)
			}
			return string(fmt.Appendf(b[:whole], "# %d more: pass cursor %q, or a query\n", len(elements)-i, cursor))
		}
	}
	return string(b)
}

// seek finds where a cursor continues. A cursor is an index and, where the element there has one, its ref,
// which keeps the place when elements come or go before it.
func (w Writer) seek(elements []Element, cursor string) (int, error) {
	if cursor == "" {
		return 0, nil
	}
	digits, number, _ := strings.Cut(cursor, "e")
	if h, err := w.Refs.Resolve("e" + number); err == nil {
		if i := slices.IndexFunc(elements, func(e Element) bool { return e.Handle == h }); i >= 0 {
			return i, nil
		}
	}
	i, err := strconv.Atoi(digits)
	if err != nil || i < 0 || i >= len(elements) {
		return 0, fault.New(fault.InvalidArgument, "the cursor %.40q is not a place in this outline", cursor).
			Try("Pass the cursor from the last line of the previous result with the same query, or none to start again.")
	}
	return i, nil
}
