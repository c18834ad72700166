package grant

import (
	"context"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
)

// Fleet returns the scope of a grant to several computers, or nil for a grant to one.
func (g *Grant) Fleet() *apitype.Fleet { return g.fleet.Load() }

// Reaches reports whether the computer is in the grant's scope.
func (g *Grant) Reaches(c *computer.Computer) bool { return reaches(g.ComputerID, g.Fleet(), c) }

func reaches(computerID string, f *apitype.Fleet, c *computer.Computer) bool {
	if f == nil {
		return computerID == c.ID
	}
	return slices.Contains(f.Computers, c.ID) || slices.Contains(f.Made, c.ID) || f.Repository != "" && f.Repository == c.Repository()
}

// Adopt puts a computer that a fleet grant made into its scope.
func (r *Registry) Adopt(ctx context.Context, g *Grant, computerID string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	scope := *g.Fleet()
	scope.Made = append(slices.Clone(scope.Made), computerID)
	if _, err := r.store.ExecContext(ctx, `UPDATE connections SET fleet = ? WHERE id = ?`, store.JSON(scope), g.ID); err != nil {
		return err
	}
	g.fleet.Store(&scope)
	r.events.Publish(topic, "")
	return nil
}
