// Package network gives each running computer the network that its settings allow. It ties the
// guest's tunnel, host ports and proxy to one dialer, and makes none of them for an offline computer.
package network

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/audit"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/dialer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Networks holds the networks of a catalog's computers.
type Networks struct {
	audit *audit.Log

	mu        sync.Mutex
	computers map[*computer.Computer]*network
}

// New returns Networks that write to the log. Its Hooks make it follow the computers.
func New(log *audit.Log) *Networks {
	return &Networks{audit: log, computers: map[*computer.Computer]*network{}}
}

// Hooks bring a computer's network up with each link, and change it with its settings.
func (all *Networks) Hooks() computer.Hooks {
	return computer.Hooks{
		Linked: func(ctx context.Context, c *computer.Computer, guest *link.Client) error {
			all.of(c).apply(ctx, guest)
			return nil
		},
		Configured: func(ctx context.Context, c *computer.Computer) { all.of(c).apply(ctx, c.Linked()) },
		Warnings:   func(c *computer.Computer) []string { return all.of(c).warnings() },
		Deleted: func(c *computer.Computer) {
			all.of(c).flush()
			all.mu.Lock()
			defer all.mu.Unlock()
			delete(all.computers, c)
		},
	}
}

func (all *Networks) of(c *computer.Computer) *network {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.computers[c] == nil {
		all.computers[c] = &network{computer: c, audit: all.audit}
	}
	return all.computers[c]
}

// Refusals lists what the computer was refused lately, newest first.
func (all *Networks) Refusals(c *computer.Computer) []apitype.Refusal {
	if out := all.of(c).out.Load(); out != nil {
		return out.journal.Refusals(policy.New(c.Config()))
	}
	return []apitype.Refusal{}
}

// Flush writes the rows of a computer that are still being merged.
func (all *Networks) Flush(c *computer.Computer) { all.of(c).flush() }

// Close writes the rows that are still being merged. The log is closed after it.
func (all *Networks) Close() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, n := range all.computers {
		n.flush()
	}
}

// outlet is the part of a computer's network that outlasts its links, so that a new link resets no limit.
type outlet struct {
	journal *journal.Journal
	dialer  *dialer.Dialer
	// lines wait here for the guest's network channel.
	lines chan string
}

func newOutlet(c *computer.Computer, log *audit.Log) *outlet {
	out := &outlet{lines: make(chan string, 256)}
	out.journal = journal.New(c.Name, func(detail apitype.NetworkDetail, failure error) error {
		text, _ := json.Marshal(detail)
		return log.Record(apitype.Activity{At: time.Now(), ComputerID: c.ID, Actor: "guest", Tool: apitype.NetworkTool, Detail: text}, failure)
	}, func(line string) {
		select {
		case out.lines <- line:
		default: // A guest that does not read its log loses lines. Activity has them.
		}
	})
	out.dialer = dialer.New(dialer.Host{}, out.journal)
	out.dialer.Mesh = mesh{c}
	return out
}
