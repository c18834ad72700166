package api

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/secret"
)

func (s *Server) secretRoutes() {
	route(s, op{id: "list-secrets", route: "GET /v1/computers/{computer}/secrets", summary: "List a computer's secrets, without their values"},
		func(ctx context.Context, _ *none) ([]apitype.Secret, error) {
			return s.Secrets.List(computerOf(ctx).ID), nil
		})

	type setting struct {
		Name string `path:"secret"`
		Body apitype.NewSecret
	}
	route(s, op{id: "set-secret", route: "PUT /v1/computers/{computer}/secrets/{secret}", summary: "Store a secret, in place of any of its name"},
		func(ctx context.Context, in *setting) (set apitype.Secret, err error) {
			c := computerOf(ctx)
			checked, err := secret.Parse(in.Name, in.Body)
			if err != nil {
				return set, err
			}
			err = s.Operate(c, "secret_set", gate.Detail{"secret": secret.Describe(checked)}, func() (err error) {
				set, err = s.Secrets.Set(c.ID, checked)
				return err
			})
			return set, err
		})

	type named struct {
		Name string `path:"secret"`
	}
	route(s, op{id: "delete-secret", route: "DELETE /v1/computers/{computer}/secrets/{secret}", summary: "Delete a secret, and list those that remain"},
		func(ctx context.Context, in *named) ([]apitype.Secret, error) {
			c := computerOf(ctx)
			found, err := s.Secrets.Get(c.ID, in.Name)
			if err == nil {
				err = s.Operate(c, "secret_delete", gate.Detail{"secret": found.Name}, func() error { return s.Secrets.Delete(c.ID, found.Name) })
			}
			return s.Secrets.List(c.ID), err
		})
}
