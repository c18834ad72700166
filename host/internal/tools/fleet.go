package tools

import (
	"context"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
)

// Instance is the argument by which a fleet connection names a computer. The gate takes it off before a tool sees its arguments.
const Instance = "instance"

type instance struct {
	Name       string        `json:"instance"`
	ComputerID string        `json:"computerId"`
	State      string        `json:"state"`
	Control    string        `json:"control,omitempty"`
	Copy       *apitype.Copy `json:"copy,omitempty"`
	Warnings   []string      `json:"warnings,omitempty"`
}

func (c *Call) instance(m *computer.Computer) instance {
	d := m.Describe()
	lease, _ := c.Leases.Status(m.ID, c.Holder)
	return instance{Name: d.Name, ComputerID: d.ComputerID, State: d.State, Control: lease.Holder, Copy: d.Copy}
}

func (c *Call) instances(keep func(*computer.Computer) bool) Result {
	list := []instance{}
	for _, m := range c.Fleets.Members(c.Grant) {
		if keep(m) {
			list = append(list, c.instance(m))
		}
	}
	value := map[string]any{"instances": list}
	if c.Grant != nil {
		value["max"] = c.Grant.Fleet().Max
	}
	return Result{Value: value}
}

func fleetLook(name, description string, look func(*Call) Result) *Tool {
	return define(Spec{Name: name, Description: description, Access: apitype.Read, Effect: Looks, Fleet: true, WholeFleet: true, Blind: true},
		func(_ context.Context, c *Call, _ struct{}) (Result, error) { return look(c), nil })
}

func listInstances() *Tool {
	return fleetLook("list_instances", "List the computers in this connection's scope. Give one's name or id as instance to any other tool; acting needs it when there are several.",
		func(c *Call) Result { return c.instances(func(*computer.Computer) bool { return true }) })
}

func activeInstance() *Tool {
	return fleetLook("active_instance", "The instance that the owner has in focus in the console, which is what they mean by \"this one\".", func(c *Call) Result {
		if m := c.Fleets.Active(c.Grant); m != nil {
			return Result{Value: c.instance(m)}
		}
		return Result{Value: map[string]any{Instance: nil, "note": "The console has no instance of yours in focus."}}
	})
}

func scopeInstances() *Tool {
	return fleetLook("scope_instances", "The instances that the owner has selected in the console, which is what they mean by \"these\".", func(c *Call) Result {
		selected := c.Fleets.Focus().Selected
		return c.instances(func(m *computer.Computer) bool { return slices.Contains(selected, m.ID) })
	})
}

func instancePorts() *Tool {
	return define(Spec{
		Name: "instance_ports", Access: apitype.Read, Effect: Looks, Fleet: true, Blind: true,
		Description: "List the ports that a copy's computer.toml declares. Inside it, use localhost and port; on the host, use url.",
	}, func(_ context.Context, c *Call, _ struct{}) (Result, error) {
		value := map[string]any{Instance: c.Computer.Name, "ports": []any{}}
		if copied := c.Computer.Copy(); copied != nil {
			value["ports"] = copied.Ports
		}
		return Result{Value: value}, nil
	})
}
