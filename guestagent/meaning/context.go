package meaning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
)

const (
	// recordSize is the most elements in a row or list item that reads as one thing. Larger ones are page layout.
	recordSize = 60
	// longestName bounds the texts by which a container or a neighbour is known.
	longestName = 60
	neighbours  = 6
)

// cell is one text of a row, a list item or a card.
type cell struct{ text, column string }

// frames names the frames around an element, outermost first.
func (l *Layout) frames(i int) (names []string) {
	for p := l.Parent(i); p >= 0; p = l.Parent(p) {
		if e := l.Elements[p]; e.Role == "iframe" {
			if e.Name == "" {
				e.Name = l.around(p)[0].Heading
			}
			names = slices.Insert(names, 0, cmp.Or(e.Name, "untitled"))
		}
	}
	return names
}

// ancestors lists the containers around an element, outermost first.
func (l *Layout) ancestors(i int) (names []string) {
	for p := l.Parent(i); p >= 0; p = l.Parent(p) {
		switch e := l.Elements[p]; {
		case Is(e.Role, "iframe header "+records):
		case e.Name != "" && len(e.Name) <= longestName && (l.Source == element.Page || !Is(e.Role, "tab")):
			names = slices.Insert(names, 0, e.Role+": "+e.Name)
		case Is(e.Role, "navigation complementary form toolbar menu menubar "+dialogs):
			names = slices.Insert(names, 0, e.Role)
		}
	}
	return names
}

// heading returns the last heading before an element.
func (l *Layout) heading(i int) string {
	for j := i - 1; j >= 0; j-- {
		if l.Elements[j].Role == "heading" {
			return l.Elements[j].Name
		}
	}
	return ""
}

// textBefore returns the last words before an element.
func (l *Layout) textBefore(i int) string {
	for j := i - 1; j >= 0; j-- {
		if e := l.Elements[j]; Is(e.Role, "text heading") && e.Name != "" {
			return e.Name
		}
	}
	return ""
}

// record returns the row or list item that an element is or is in, and the index after its last part. Without one it is -1.
func (l *Layout) record(i int) (start, end int) {
	for start = i; start >= 0 && l.Elements[start].Role != "iframe"; start = l.Parent(start) {
		if !Is(l.Elements[start].Role, records) {
			continue
		}
		for end = start + 1; end < len(l.Elements) && l.Elements[end].Depth > l.Elements[start].Depth; end++ {
			if end-start > recordSize {
				return -1, -1
			}
		}
		return start, end
	}
	return -1, -1
}

// recordCells lists a record's texts, each under its column's heading where it has one.
func (l *Layout) recordCells(start, end int) (cells []cell) {
	row := l.Elements[start]
	var columns []string
	if table := l.Parent(start); table >= 0 && l.Elements[table+1].Role == "header" {
		columns = strings.Split(l.Elements[table+1].Name, " | ")
	}
	texts := strings.Split(row.Name, " | ")
	for k, text := range texts {
		if c := (cell{text: text}); text != "" {
			if k < len(columns) {
				c.column = columns[k]
			}
			cells = append(cells, c)
		}
	}
	for _, part := range l.Elements[start+1 : end] {
		if row.Role == "row" && row.Name != "" && part.Role != "link" {
			continue // The row's name has its words already.
		}
		// A link may share its cell with more.
		c := cell{text: part.Name}
		if k := slices.IndexFunc(cells, func(whole cell) bool { return strings.Contains(whole.text, part.Name) }); k >= 0 {
			c.column = cells[k].column
		}
		if c.text != "" && !slices.Contains(cells, c) {
			cells = append(cells, c)
		}
	}
	return cells
}

// cells gives the texts that stand with each of some elements that are alike.
func (l *Layout) cells(indexes []int) map[int][]cell {
	all := map[int][]cell{}
	var loose []int
	for _, i := range indexes {
		if start, end := l.record(i); start >= 0 {
			all[i] = l.recordCells(start, end)
		} else {
			loose = append(loose, i)
		}
	}
	for k, around := range l.around(loose...) {
		for _, text := range around.Cells {
			all[loose[k]] = append(all[loose[k]], cell{text: text})
		}
	}
	return all
}

// Beside names the controls and headings nearest to an element. Links, which every page of a site shares, come last.
func (l *Layout) Beside(i int) (names []string) {
	for _, roles := range []string{"heading button tab menu file columnheader " + Fields + " " + Toggles, "link header"} {
		if len(names) >= 2 {
			break
		}
		for distance := 1; distance < len(l.Elements) && len(names) < neighbours; distance++ {
			for _, j := range []int{i - distance, i + distance} {
				if j < 0 || j >= len(l.Elements) || !Is(l.Elements[j].Role, roles) {
					continue
				}
				name := l.Elements[j].Name
				start, _ := l.record(j)
				isData := start >= 0 && l.Elements[j].Role != "columnheader"
				if !isData && len(wording(name)) > 0 && len(name) <= longestName && name != l.Elements[i].Name && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names[:min(len(names), neighbours)]
}

// InPlace reports whether this is the page or window that a target was taught on. A title alone may change with the
// data, and neighbours with the design. A page that asks for a password must show both, since a login takes any page's place.
func (l *Layout) InPlace(title string, beside []string) bool {
	sameTitle := title == "" || Alike(title, l.Title)
	if len(beside) == 0 {
		return sameTitle
	}
	wanted, found := make([][]string, len(beside)), 0
	for k, name := range beside {
		wanted[k] = wording(name)
	}
	for _, e := range l.Elements {
		if len(e.Name) > 2*longestName || e.Role == "row" {
			continue
		}
		words := wording(e.Name)
		wanted = slices.DeleteFunc(wanted, func(w []string) bool { return slices.Equal(w, words) })
		if found = len(beside) - len(wanted); len(wanted) == 0 {
			return true
		}
	}
	if l.AsksPassword() {
		return sameTitle && 2*found > len(beside)
	}
	return 2*found > len(beside) || sameTitle && (found > 0 || len(beside) == 1)
}
