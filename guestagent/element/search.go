package element

import (
	"slices"
	"strings"
)

// Search keeps the elements whose role, name or value holds query, in any letter case, with their context:
// ancestors, descendants, and the whole row or list item around them. If the phrase is nowhere, its words
// may come in any order, and from different cells of one row.
func Search(elements []Element, query string) []Element {
	words := strings.Fields(strings.ToLower(query))
	texts := make([]string, len(elements))
	for i := range elements {
		e := &elements[i]
		texts[i] = strings.ToLower(e.Role + " " + e.Name + " " + e.shownValue())
	}
	phrase := strings.Join(words, " ")
	found := withContext(elements, func(i int) bool { return strings.Contains(texts[i], phrase) })
	if len(found) > 0 || len(words) < 2 {
		return found
	}
	return withContext(elements, func(i int) bool {
		text := texts[i]
		if isRecord(elements, i) {
			text = strings.Join(texts[i:end(elements, i)], " ")
		}
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// recordSize is the most elements in a row or list item that reads as one thing. Larger ones are page layout.
const recordSize = 60

func isRecord(elements []Element, i int) bool {
	role := elements[i].Role
	return (role == "row" || role == "listitem") && end(elements[:min(len(elements), i+recordSize+1)], i)-i <= recordSize
}

func withContext(elements []Element, matches func(int) bool) []Element {
	keep := make([]bool, len(elements))
	var path []int // the ancestors of the element in hand, and itself
	for i := 0; i < len(elements); i++ {
		for len(path) > 0 && elements[path[len(path)-1]].Depth >= elements[i].Depth {
			path = path[:len(path)-1]
		}
		if path = append(path, i); !matches(i) {
			continue
		}
		whole := i
		for _, a := range slices.Backward(path) {
			if isRecord(elements, a) {
				whole = a
				break
			}
		}
		for _, a := range path {
			if !keep[a] && elements[a].Role == "table" && a+1 < len(elements) && elements[a+1].Role == "header" {
				keepTree(keep, elements, a+1) // A row means little without its column names.
			}
			keep[a] = true
		}
		i = keepTree(keep, elements, whole) - 1
	}
	var found []Element
	for i, kept := range keep {
		if kept {
			found = append(found, elements[i])
		}
	}
	return found
}

func keepTree(keep []bool, elements []Element, root int) int {
	stop := end(elements, root)
	for i := root; i < stop; i++ {
		keep[i] = true
	}
	return stop
}
