package meaning

import (
	"slices"
	"strings"
	"unicode"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Echo says how much of a text repeats something that was typed.
type Echo int

// The degrees of an echo.
const (
	None Echo = iota
	Partly
	Wholly
)

// Whole is the target that means the window itself.
func (l *Layout) Whole() wire.Target {
	return wire.Target{Source: string(l.Source), App: l.App, Window: l.Title}
}

// Describe returns a target that Find turns into the element i, and false if nothing tells that from another.
// A row is told by a cell that repeats what was typed, if it has one.
func (l *Layout) Describe(i int, echo func(text string) Echo) (wire.Target, bool) {
	e := l.Elements[i]
	t := l.Whole()
	t.Role, t.Name, t.Frames, t.Ancestors, t.Beside = e.Role, e.Name, l.frames(i), l.ancestors(i), l.Beside(i)
	around := l.around(i)[0]
	t.Selector = around.Selector
	means := func(t wire.Target) bool {
		found := l.matches(t)
		return len(found) == 1 && (found[0] == i || e.Role == "link" && t.Row == "" && l.Elements[found[0]].Value == e.Value)
	}
	var options []wire.Target
	rows, needsRow := l.byRow(i, t, echo)
	twins := len(l.named(t)) > 1
	if !twins && !needsRow {
		// An element that has no name is little without its label.
		if labels := l.labels(i); e.Name == "" && Is(e.Role, Fields+" "+Toggles+" slider") && l.Inspect != nil && len(labels[1]) <= longestName {
			t.Label = labels[1]
		}
		return t, true
	}
	told := func(t wire.Target, by string) wire.Target { t.ToldBy = by; return t }
	if needsRow {
		options = rows
	}
	if len(keep(l.named(t), func(j int) bool { return l.Elements[j].Role == e.Role })) == 1 {
		options = append(options, told(t, byRole))
	}
	options = append(options, told(t, byAncestors))
	options = append(options, rows...)
	for _, row := range rows {
		options = append(options, told(row, byAncestors))
	}
	for _, base := range slices.Concat([]wire.Target{t}, rows[:min(len(rows), 1)]) {
		for _, base.Label = range l.labels(i) {
			if base.Label != "" && len(base.Label) <= longestName {
				options = append(options, base)
			}
		}
	}
	// An id with a number in it is made afresh, and may pass to another element.
	if !strings.ContainsFunc(t.Selector, unicode.IsDigit) {
		for _, base := range slices.Concat(rows[:min(len(rows), 1)], []wire.Target{t}) {
			options = append(options, told(base, bySelector))
		}
	}
	if needsRow { // Nothing else may stand in for the row, or its only button would be pressed in any row.
		options = slices.DeleteFunc(options, func(t wire.Target) bool { return t.Row == "" })
	}
	if k := slices.IndexFunc(options, means); k >= 0 {
		return options[k], true
	}
	if needsRow {
		return rows[0], false
	}
	return t, false
}

// byRow returns the target as told by each cell of its row, the best first, and whether it is nothing without one.
func (l *Layout) byRow(i int, t wire.Target, echo func(string) Echo) (options []wire.Target, needed bool) {
	e := l.Elements[i]
	start, end := l.record(i)
	own := saying(e.Name)
	if start == i && (e.Role == "row" || end > i+1) {
		t.Name = ""
	}
	alike := l.named(t)
	if t.Name == "" {
		alike = l.named(wire.Target{Role: t.Role, Row: wire.Anything})
	}
	cells := l.cells(alike)[i]
	// A control that is called after its row, as a bare checkbox is, has another name in each.
	isData := func(c cell) bool { return own(c.text) }
	control := Is(e.Role, Fields+" "+Toggles)
	rowNamed := start >= 0 && control && l.Elements[start].Role == "row" && slices.ContainsFunc(cells, isData) && l.around(i)[0].Heading != ""
	// A card that is one button is called by all its texts together.
	cardNamed := echo(e.Name) == Partly && slices.ContainsFunc(cells, func(c cell) bool { return echo(c.text) == Wholly && strings.Contains(e.Name, c.text) }) && start < 0
	if rowNamed || cardNamed {
		t.Name = ""
	}
	if t.Name != "" {
		if len(alike) == 1 && (echo(e.Name) != None || start >= 0 && l.namesItself(i, cells)) {
			return nil, false
		}
		cells = slices.DeleteFunc(cells, isData)
	}
	rank := func(c cell) int {
		rank := -4 * int(echo(c.text))
		if len(wording(c.text)) == 0 && len(c.text) < 3 || len(c.text) > longestName { // A row's number changes with the order.
			rank += 2
		}
		return rank
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return rank(a) - rank(b) })
	for _, c := range cells {
		if t.Row, t.Column = c.text, c.column; len(options) == 0 || echo(options[0].Row) == None || echo(c.text) != None {
			options = append(options, t)
		}
	}
	if len(options) == 0 {
		return nil, false
	}
	chosen := echo(options[0].Row) == Wholly && (!control || len(alike) > 1)
	return options, chosen || cardNamed || start >= 0 && (t.Name == "" || len(alike) > 1 || !control && l.Elements[start].Role != "article")
}

// namesItself reports whether an element's own name is what tells its row from the others, as a customer's link does.
func (l *Layout) namesItself(i int, cells []cell) bool {
	e := l.Elements[i]
	if len(cells) == 0 || Says(cells[0].text, e.Name) || e.Role == "cell" {
		return true
	}
	start, end := l.record(i)
	sibling := func(j int) bool { return j >= 0 && j < len(l.Elements) && Is(l.Elements[j].Role, records) }
	before, _ := l.record(max(start-1, 0))
	return e.Role == "link" && (sibling(end) || before != start && sibling(before))
}
