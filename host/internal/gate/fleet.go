package gate

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Route is Call for a client whose request may not say which computer it means. A fleet connection's
// `instance` argument picks one in its scope; c, if it is not nil, stands where there is none.
func (g *Gate) Route(ctx context.Context, caller tools.Caller, c *computer.Computer, name string, arguments []byte) (tools.Result, error) {
	tool, err := tools.Find(name)
	if err != nil {
		return tools.Result{}, err
	}
	if caller.Grant != nil && caller.Grant.Fleet() == nil || caller.Grant == nil && !tool.Fleet {
		return g.call(ctx, caller, c, tool, arguments)
	}
	instance, arguments, err := cutInstance(arguments)
	if err == nil && (instance != "" || c == nil) {
		c, err = g.pick(caller, tool, instance, arguments)
	}
	if err != nil {
		return g.refuse(newRow(caller, cmp.Or(g.Fleets.Default(caller.Grant), computer.None()), name), err)
	}
	result, err := g.call(ctx, caller, c, tool, arguments)
	if fault.Is(err, fault.NotRunning) && !tool.Fleet && caller.Grant.Access == apitype.Work && !c.Wanted() {
		err = fault.From(err).Try("Start it with start_instance.")
	}
	return result, err
}

func (g *Gate) pick(caller tools.Caller, tool *tools.Tool, instance string, arguments []byte) (*computer.Computer, error) {
	in, err := tool.Bind(arguments)
	if err == nil && in.Unplaced && instance == "" {
		return computer.None(), nil
	}
	// Wrong arguments are left for the call itself to refuse.
	return g.Fleets.Pick(caller.Grant, instance, err == nil && in.Effect != tools.Looks)
}

func cutInstance(arguments []byte) (instance string, rest []byte, err error) {
	var members map[string]json.RawMessage
	if _ = json.Unmarshal(arguments, &members); members[tools.Instance] == nil {
		return "", arguments, nil
	}
	if json.Unmarshal(members[tools.Instance], &instance) != nil {
		return "", nil, fault.New(fault.InvalidArgument, "instance is not a string").Try("Give a name or an id from list_instances.")
	}
	delete(members, tools.Instance)
	rest, err = json.Marshal(members)
	return instance, rest, err
}
