package tools

import (
	"slices"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// All returns every tool, in the order that clients list them.
var All = sync.OnceValue(func() []*Tool {
	return []*Tool{
		computerInfo(),
		desktopScreenshot(),
		desktopAction(),
		desktopBatch(),
		desktopRead(),
		openApplication(),
		browserSnapshot(),
		browserAction(),
		terminalRun(), tailLogs(), filesList(), filesRead(), filesWrite(),
		taskList(), taskGet(), taskStart(), taskFinish(), askOwner(),
		workflowList(), workflowGet(), workflowAnalyze(), workflowPropose(), workflowRun(),
		controlRelease(),
		computerSelfCheck(), computerReview(),
		listInstances(), activeInstance(), scopeInstances(), startInstance(), stopInstance(), restartInstance(),
		instancePorts(), forkInstance(),
	}
})

// Offer is what decides which tools a client is shown.
type Offer struct {
	Access apitype.Access
	Fleet  bool
}

// Tools returns the tools on offer.
func (o Offer) Tools() []*Tool {
	return slices.DeleteFunc(slices.Clone(All()), func(t *Tool) bool { return !o.Access.Allows(t.Access) || t.Fleet && !o.Fleet })
}

// Find returns the tool with this name.
func Find(name string) (*Tool, error) { return find(All(), name) }

// FindStep is Find for a tool that another tool calls.
func FindStep(name string) (*Tool, error) {
	if t, err := find(inner(), name); err == nil {
		return t, nil
	}
	return Find(name)
}

func find(among []*Tool, name string) (*Tool, error) {
	for _, t := range among {
		if t.Name == name {
			return t, nil
		}
	}
	return nil, fault.New(fault.NotFound, "there is no tool %.60q", name).Try("Run `computer-mcp call` to list the tools.")
}
