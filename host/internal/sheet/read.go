package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// headingLines is how far down a heading is looked for, below titles and notes.
const headingLines = 20

// Table is a CSV file's rows.
type Table struct {
	Heading []string
	Rows    []Row
	// Columns gives the place of each column that was asked for, by its name.
	Columns map[string]int

	comma rune
	bom   bool
}

// Row has one cell for each column of the heading, without spaces around it.
type Row struct {
	Line  int
	Cells []string
}

func bad(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgument, format, args...)
}

// Read finds the heading that has all the named columns, however they are spelt and separated, and returns the rows below it.
func Read(file []byte, names []string) (*Table, error) {
	if len(file) > limits.InputFileBytes {
		return nil, fault.New(fault.TooLarge, "the file is over the limit of %d bytes", limits.InputFileBytes).Try("Split it.")
	}
	if bytes.HasPrefix(file, []byte("PK\x03\x04")) {
		return nil, bad("this is a spreadsheet's own file, not CSV").Try("Save the sheet as CSV UTF-8.")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil || !utf8.Valid(text) || bytes.ContainsAny(text, "\x00\uFFFD") {
		return nil, bad("the file is not UTF-8 text, so some of its letters would be typed wrongly").Try("Save the sheet as CSV UTF-8.")
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	var best *Table
	var rest *csv.Reader
	for _, comma := range ",;\t|" {
		t, r := findHeading(lines, comma, names)
		if best == nil || len(t.Columns) > len(best.Columns) || len(t.Columns) == len(best.Columns) && len(t.Heading) > len(best.Heading) {
			best, rest = t, r
		}
	}
	best.bom = !bytes.HasPrefix(file, text[:min(1, len(text))])
	for _, name := range names {
		at, ok := best.Columns[name]
		if !ok {
			return nil, bad("the file has no column %s; its heading is %.300q", name, strings.Join(best.Heading, ", ")).Try("Begin it with a heading that names: %s.", strings.Join(names, ", "))
		}
		if slices.ContainsFunc(best.Heading[at+1:], func(cell string) bool { return blank.Name(cell) == name }) {
			return nil, bad("the file has two columns named %s", name).Try("Rename or remove one.")
		}
	}
	return best, best.readRows(rest)
}

// findHeading returns the early line that has most of the names, and a reader that is past it if it has them all.
func findHeading(text string, comma rune, names []string) (*Table, *csv.Reader) {
	r := csv.NewReader(strings.NewReader(text))
	// A tab counts as a space, so trimming would swallow empty cells.
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = comma, -1, comma != '\t'
	best := &Table{comma: comma}
	for range headingLines {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		columns := map[string]int{}
		for at, cell := range slices.Backward(cells) {
			if name := blank.Name(cell); err == nil && slices.Contains(names, name) {
				columns[name] = at
			}
		}
		if best.Heading == nil || len(columns) > len(best.Columns) {
			best.Heading, best.Columns = trimmed(cells), columns
		}
		if len(columns) == len(names) {
			break
		}
	}
	return best, r
}

// trimmed returns the cells without spaces around them, and without the empty ones at the end.
func trimmed(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (t *Table) readRows(r *csv.Reader) error {
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return bad("the file is not valid CSV: %v", err).Try(`Put a value that holds a quote mark in quotes, and double the mark: "5"" disk".`)
		}
		line, _ := r.FieldPos(0)
		switch cells = trimmed(cells); {
		case len(cells) == 0, slices.Equal(cells, t.Heading):
			continue
		case len(cells) > len(t.Heading):
			return bad("line %d has %d values, and the heading has %d", line, len(cells), len(t.Heading)).Try("Put a value that holds %q in quotes.", t.comma)
		case len(t.Rows) == limits.InputRows:
			return fault.New(fault.TooLarge, "the file has more than %d rows", limits.InputRows).Try("Split it.")
		}
		t.Rows = append(t.Rows, Row{Line: line, Cells: append(cells, make([]string, len(t.Heading)-len(cells))...)})
	}
}

// Line writes a row for a file that opens as the table's did, with no cell that could be taken for a formula.
func (t *Table) Line(first bool, cells ...string) string {
	var out strings.Builder
	if first && t.bom {
		out.WriteRune('\uFEFF')
	}
	w := csv.NewWriter(&out)
	w.Comma = t.comma
	_ = w.WriteAll([][]string{Text(cells...)}) // A strings.Builder cannot fail.
	return out.String()
}
