package cli

import (
	"context"
	"io"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) reviewActivity(ctx context.Context, m *client.Computer, task string) error {
	r, err := m.Review(ctx, task)
	if err != nil {
		return badFlags(err)
	}
	return a.print(r, func(w io.Writer) {
		line(w, "%s (actions judged: %d)", r.Verdict, r.Actions)
		if r.Task != "" {
			line(w, "Task: %s", oneLine(r.Task, 200))
		}
		if len(r.Findings) > 0 {
			line(w, "")
			row(w, "TIME", "WHO", "WHAT", "EFFECT", "ON", "IN THE TASK", "HOW")
		}
		for _, f := range r.Findings {
			for _, e := range f.Effects {
				row(w, f.At, f.Actor, strings.TrimSpace(f.Tool+" "+f.Action), e.Kind, oneLine(e.Subject, 80), namedInTask(e), e.How)
			}
		}
		if r.Unlisted > 0 {
			line(w, "And %d more.", r.Unlisted)
		}
		if r.Incomplete != "" {
			line(w, "%s", r.Incomplete)
		}
		line(w, "\nChecked: %s\nNot checked: %s", r.Checked, r.NotChecked)
	})
}

func namedInTask(e apitype.JudgedEffect) string {
	switch {
	case e.Named == nil:
		return "-"
	case *e.Named:
		return "named"
	}
	return "not named"
}
