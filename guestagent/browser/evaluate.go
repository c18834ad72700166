package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const objectGroup = "evaluate"

// finishScript calls a function, awaits a promise, and writes the outcome as JSON.
const finishScript = `async function (value, target) {
	const outcome = await (typeof value === "function" ? value(target) : value);
	return JSON.stringify(outcome, (_, v) =>
		v instanceof Node ? (v.outerHTML ?? v.textContent)
		: v instanceof Set || v instanceof Map || v instanceof NodeList || v instanceof HTMLCollection ? [...v]
		: typeof v === "bigint" || v instanceof Error ? String(v) : v);
}`

type evaluation struct {
	Result           remoteObject
	ExceptionDetails *exception
}

// evaluate runs the script in the page's own world: the target's frame if there is a target, else the top one.
func (a *action) evaluate(ctx context.Context) error {
	d, target, err := a.scriptTarget(ctx)
	if err != nil {
		return err
	}
	defer d.session.Start("Runtime.releaseObjectGroup", cdp.Params{"objectGroup": objectGroup})
	world := locked(a.in, func() string { return a.tab.pageWorlds[d.frame] })
	deadline := time.Now().Add(limits.BrowserScript)
	run := func(method string, params cdp.Params) (e evaluation, err error) {
		params["uniqueContextId"], params["objectGroup"], params["userGesture"], params["awaitPromise"] = world, objectGroup, true, true
		err = a.tab.wait(ctx, time.Until(deadline), d.session.Start(method, params), &e)
		if errors.Is(err, errHung) {
			d.endScript(ctx)
			return e, fault.New(fault.Timeout, "the script did not finish in %v", limits.BrowserScript).Try("Look at the page before you run it again.")
		}
		if err == nil && e.ExceptionDetails != nil {
			return e, fault.New(fault.InvalidArgument, "the script threw %s", brief(e.ExceptionDetails.String(), limits.ElementText)).
				Try("What it did before that stands. Correct it and run it again.")
		}
		return e, d.explain(err)
	}
	a.sent = true
	e, err := run("Runtime.evaluate", cdp.Params{"expression": a.Script, "replMode": true})
	unparsed := func(why string) bool {
		return e.ExceptionDetails != nil && strings.HasPrefix(e.ExceptionDetails.String(), "SyntaxError: "+why)
	}
	if unparsed("Identifier '") { // It declares a name that the page has too, so it gets a scope of its own.
		e, err = run("Runtime.evaluate", cdp.Params{"expression": "{" + a.Script + "\n}", "replMode": true})
	}
	if unparsed("Illegal return") {
		e, err = run("Runtime.evaluate", cdp.Params{"expression": "async () => {" + a.Script + "\n}"})
	}
	if err == nil && e.Result.ObjectID != "" {
		e, err = run("Runtime.callFunctionOn", cdp.Params{"functionDeclaration": finishScript, "arguments": []cdp.Params{{"objectId": e.Result.ObjectID}, target}})
		var text string
		_ = json.Unmarshal(e.Result.Value, &text) // It is absent for undefined.
		e.Result.Value = json.RawMessage(text)
	}
	if err != nil {
		return err
	}
	if json.Unmarshal(e.Result.Value, &a.result.Value) != nil && e.Result.UnserializableValue != "" {
		a.result.Value = e.Result.UnserializableValue
	}
	text, isText := a.result.Value.(string)
	if !isText {
		text = string(e.Result.Value)
	}
	if len(text) > limits.BrowserValueBytes {
		a.result.Value = strings.ToValidUTF8(text[:limits.BrowserValueBytes], "")
		a.result.Note = fmt.Sprintf("The value is cut: it has %d bytes.", len(text))
	}
	return nil
}

// scriptTarget returns the document to run in, and the target as an argument in the page's world.
func (a *action) scriptTarget(ctx context.Context) (d *document, argument cdp.Params, err error) {
	if a.Ref+a.Selector == "" {
		d, err = a.tab.document(ctx)
		return d, cdp.Params{}, err
	}
	var described description
	err = a.onTarget(ctx, func() (err error) {
		described, err = a.target.describe(ctx)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var resolved struct{ Object remoteObject }
	d = a.target.doc
	err = a.tab.call(ctx, d.session, "DOM.resolveNode", cdp.Params{"backendNodeId": described.BackendNodeID, "objectGroup": objectGroup}, &resolved)
	return d, cdp.Params{"objectId": resolved.Object.ObjectID}, d.explain(err)
}

// endScript stops a script that is running, if one is. One that only awaits a promise is left.
func (d *document) endScript(ctx context.Context) {
	if errors.Is(d.runWithin(ctx, time.Second), errHung) {
		d.session.Start("Runtime.terminateExecution", nil)
	}
}
