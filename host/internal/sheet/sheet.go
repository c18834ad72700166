// Package sheet handles the tables that people open in spreadsheets.
package sheet

import (
	"strconv"
	"strings"
)

// Text returns a row in which no cell can be taken for a formula. Plain numbers are left as they are.
func Text(cells ...string) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = cell
		if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0 {
			row[i] = "'" + cell
		}
	}
	return row
}
