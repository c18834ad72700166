package api

import (
	"context"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/network/cacert"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
)

func (s *Server) networkRoutes() {
	route(s, op{id: "list-refusals", route: "GET /v1/computers/{computer}/network/refusals", summary: "List the destinations that a computer was refused lately"},
		func(ctx context.Context, _ *none) ([]apitype.Refusal, error) {
			return s.Networks.Refusals(computerOf(ctx)), nil
		})
}

// loggable leaves out of a change what the audit log must not keep: the password or query of a pasted URL, and a key beside a certificate.
func loggable(change apitype.Change) gate.Detail {
	for _, list := range []*[]string{&change.AllowHost, &change.RemoveAllowHost, &change.HostPort, &change.RemoveHostPort} {
		var kept []string
		for word := range strings.FieldsSeq(strings.Join(*list, " ")) {
			if strings.ContainsAny(word, "@/?#") {
				word = policy.Authority(word)
			}
			kept = append(kept, word)
		}
		*list = kept
	}
	detail := gate.Detail{"change": &change}
	if certificates, _ := cacert.Edit(nil, change.CACert, nil); len(certificates) > 0 {
		var names []string
		for _, c := range certificates {
			names = append(names, c.String())
		}
		detail["trust"] = names
	}
	change.CACert = nil
	return detail
}
