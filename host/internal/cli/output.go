package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// print writes a command's result: the value with --json, and otherwise what describe writes.
// Tabs make columns, and control characters are shown instead of obeyed.
func (a *app) print(value any, describe func(w io.Writer)) error {
	if a.json {
		return printJSON(value)
	}
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	describe(plainWriter{columns})
	return columns.Flush()
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// note writes a line for the person, apart from the result.
func note(format string, args ...any) { line(plainWriter{os.Stderr}, format, args...) }

func (a *app) report(failure *fault.Error) {
	if a.json {
		_ = printJSON(failure)
	}
	note("%s", strings.TrimSpace("computer-mcp: "+failure.Message+"\n"+failure.Hint))
}

// plainWriter keeps text from a guest or a model from driving the terminal.
type plainWriter struct{ io.Writer }

func (w plainWriter) Write(p []byte) (int, error) {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(string(p), "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&out, `\x%02x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := io.WriteString(w.Writer, out.String())
	return len(p), err
}

// row writes one line of a table.
func row(w io.Writer, cells ...any) {
	for i, cell := range cells {
		if at, ok := cell.(time.Time); ok {
			cells[i] = at.Local().Format(time.DateTime)
		}
	}
	_, _ = fmt.Fprintf(w, strings.Repeat("%v\t", len(cells)-1)+"%v\n", cells...)
}

// confirm asks before something that cannot be undone. Where nobody can answer, it refuses and names the flag.
func confirm(consequence string) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return fault.New(fault.ConfirmRequired, "%s", consequence).Try("Add --yes to go ahead.")
	}
	_, _ = fmt.Fprintf(plainWriter{os.Stderr}, "%s%s. Go ahead? [y/N] ", strings.ToUpper(consequence[:1]), consequence[1:])
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return fault.New(fault.Cancelled, "nothing was changed")
	}
	return nil
}

// line writes one line of a result.
func line(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }
