package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const selfCheckName = "computer_selfcheck"

type health struct {
	// Result is the worst status among the checks.
	Result string           `json:"result"`
	Checks []wire.PartCheck `json:"checks"`
}

func computerSelfCheck() *Tool {
	return define(Spec{
		Name: selfCheckName, Access: apitype.Work, Effect: Acts, Idempotent: true,
		Description: "Try capture, input, accessibility, OCR, the browser, the audit log and the gate, restart what is broken, " +
			"and say what was done. Use it when tools fail oddly.",
	}, func(ctx context.Context, c *Call, _ struct{}) (Result, error) {
		// The gate's trial leaves the rows that the audit log's looks for.
		began := time.Now()
		gate := hostCheck("gate", "refused a malformed call, and would refuse a second client", tryGate(ctx, c))
		audit := hostCheck("audit", "wrote a row and read it back", tryAudit(ctx, c, began))
		checks, err := ask(ctx, c, wire.SelfCheck, link.None{})
		if fault.Is(err, fault.Forbidden) { // A guard of the owner's own desktop, and no fault.
			return Result{}, err
		}
		if err != nil {
			checks = []wire.PartCheck{{Name: "agent", Status: wire.PartFailed, Detail: err.Error(), Fix: "The owner can run `computer-mcp restart`."}}
		}
		h := health{Result: wire.PartOK, Checks: append(checks, audit, gate)}
		for _, check := range h.Checks {
			if check.Status == wire.PartRepaired && h.Result == wire.PartOK {
				h.Result = wire.PartRepaired
			} else if check.Status != wire.PartOK && check.Status != wire.PartRepaired {
				h.Result = wire.PartFailed
			}
		}
		return Result{Value: h}, nil
	})
}

func hostCheck(name, tried string, err error) wire.PartCheck {
	if err != nil {
		return wire.PartCheck{Name: name, Status: wire.PartFailed, Detail: err.Error(), Fix: "The owner can run `computer-mcp daemon stop`; the next call starts a new daemon."}
	}
	return wire.PartCheck{Name: name, Status: wire.PartOK, Detail: tried}
}

func tryGate(ctx context.Context, c *Call) error {
	if _, err := c.Step(ctx, selfCheckName, map[string]bool{"trial": true}); !fault.Is(err, fault.InvalidArgument) {
		return fmt.Errorf("a malformed call was not refused as such: %w", err)
	}
	if _, busy := c.Leases.Status(c.Computer.ID, lease.Holder{ID: selfCheckName, ConnectionID: selfCheckName}); !busy {
		return errors.New("this call runs without the lease")
	}
	return nil
}

func tryAudit(ctx context.Context, c *Call, since time.Time) error {
	// Other clients may be looking at the same time.
	const recent = 200
	rows, err := c.Audit.Latest(ctx, c.Computer.ID, apitype.ActivityFilter{}, recent)
	if err == nil && !slices.ContainsFunc(rows, func(row apitype.Activity) bool {
		return row.Tool == selfCheckName && row.Outcome == string(fault.InvalidArgument) && row.At.After(since.Add(-time.Second))
	}) {
		err = errors.New("a refused call left no row")
	}
	return err
}
