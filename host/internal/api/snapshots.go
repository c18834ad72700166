package api

import (
	"context"
	"io"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
)

func (s *Server) snapshotRoutes() {
	const path = "/v1/computers/{computer}/snapshots"
	route(s, op{id: "list-snapshots", route: "GET " + path, summary: "List the snapshots, newest first"},
		func(ctx context.Context, _ *none) ([]apitype.Snapshot, error) { return computerOf(ctx).Snapshots(ctx) })

	slowRoute(s, op{id: "create-snapshot", route: "POST " + path, summary: "Copy the computer's files, freezing its programs meanwhile"},
		func(ctx context.Context, in apitype.NewSnapshot, progress io.Writer) (made apitype.Snapshot, err error) {
			c := computerOf(ctx)
			err = s.Operate(c, "snapshot_create", gate.Detail{"label": in.Label}, func() error {
				made, err = c.Snapshot(ctx, in.Label, progress)
				return err
			})
			return made, err
		})

	slowRoute(s, op{id: "restore-snapshot", route: "POST " + path + "/restore", summary: "Keep the present files as a snapshot and go back to another's; running programs end"},
		func(ctx context.Context, in apitype.Rollback, progress io.Writer) (done apitype.RolledBack, err error) {
			c := computerOf(ctx)
			err = s.Operate(c, "snapshot_restore", gate.Detail{"label": in.Snapshot}, func() error {
				done, err = c.Rollback(ctx, in.Snapshot, progress)
				return err
			})
			return done, err
		})

	type snapshotID struct {
		Snapshot string `path:"snapshot" maxLength:"80" doc:"A label or an id"`
	}
	route(s, op{id: "delete-snapshot", route: "DELETE " + path + "/{snapshot}", summary: "Delete a snapshot"},
		func(ctx context.Context, in *snapshotID) (gone apitype.Snapshot, err error) {
			c := computerOf(ctx)
			err = s.Operate(c, "snapshot_delete", gate.Detail{"label": in.Snapshot}, func() error {
				gone, err = c.DeleteSnapshot(ctx, in.Snapshot)
				return err
			})
			return gone, err
		})

	slowRoute(s, op{id: "fork-computer", route: "POST /v1/computers/{computer}/fork", summary: "Make and start a new computer with this one's files, settings and skills"},
		func(ctx context.Context, in apitype.NewFork, progress io.Writer) (apitype.Computer, error) {
			fork, err := s.Fork(ctx, computerOf(ctx), in, progress)
			if err != nil {
				return apitype.Computer{}, err
			}
			return s.present(fork, fork.Describe()), nil
		})
}
