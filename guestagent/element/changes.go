package element

import (
	"fmt"

	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// content is what a reader would call the same element, wherever it has moved.
type content struct {
	role, name, value string
	states            States
}

func contentOf(e *Element) content { return content{e.Role, e.Name, e.Value, e.States} }

// Changes says how after differs from before: "+" starts an element that appeared, "~" one that changed and
// "-" one that went. Moving, and losing the focus, are not changes. The result fits limits.ChangeBytes.
func (w Writer) Changes(before, after []Element) []string {
	old := make(map[Handle]*Element, len(before))
	unkeyed := map[content]int{}
	for i := range before {
		if e := &before[i]; e.Key != nil {
			old[e.Handle] = e
		} else {
			unkeyed[contentOf(e)]++
		}
	}
	var list changeList
	redrawn := map[content]int{} // An element that was replaced by its like is told once, with its new ref.
	for i := range after {
		e := &after[i]
		now, was := contentOf(e), old[e.Handle]
		switch {
		case was != nil:
			delete(old, e.Handle)
			then := contentOf(was)
			if then.states &^= Focused &^ e.States; then != now {
				list.add(func() []byte { return w.appendLine([]byte("~ "), e) })
			}
		case e.Key == nil && unkeyed[now] > 0:
			unkeyed[now]--
		default:
			redrawn[now]++
			list.add(func() []byte { return w.appendLine([]byte("+ "), e) })
		}
	}
	for i := range before {
		e := &before[i]
		switch then := contentOf(e); {
		case e.Key != nil && old[e.Handle] == nil, e.Key == nil && unkeyed[then] == 0:
		case redrawn[then] > 0:
			redrawn[then]--
		default:
			if e.Key == nil {
				unkeyed[then]--
			}
			list.add(func() []byte { return w.appendGone(e) })
		}
	}
	if list.omitted > 0 {
		return append(list.lines, fmt.Sprintf("# %d more changes: read the outline", list.omitted))
	}
	return list.lines
}

func (w Writer) appendGone(e *Element) []byte {
	b := appendContent([]byte("- "), e)
	if n, ok := w.Refs.known(e.Handle); ok {
		b = appendRef(b, n)
	}
	return b
}

type changeList struct {
	lines          []string
	bytes, omitted int
}

// add takes a function so that a line past the limit costs neither time nor a ref.
func (l *changeList) add(line func() []byte) {
	if l.omitted == 0 {
		text := line()
		if l.bytes += len(text); l.bytes <= limits.ChangeBytes {
			l.lines = append(l.lines, string(text))
			return
		}
	}
	l.omitted++
}
