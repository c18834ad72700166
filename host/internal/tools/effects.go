package tools

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/removal"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// lastDeedsTime is how long a failed action waits to hear what it had done by then.
const lastDeedsTime = time.Second

// secret returns the secret of this name, or nil for no name, and notes that the call tried to type it.
func (c *Call) secret(name string) (*wire.Secret, error) {
	if name == "" {
		return nil, nil
	}
	secret, err := c.Secrets.Get(c.Computer.ID, name)
	effect := apitype.Effect{Kind: wire.DeedSecret, How: "one that is not stored"}
	if err == nil {
		effect.How = secret.Name
	}
	c.Effects = append(c.Effects, effect)
	return secret, err
}

// askToAct is ask for an action. The deeds that the guest saw go into the call's effects, and not to the caller.
func askToAct[Request, Reply any, P wire.Witnessing[Reply]](ctx context.Context, c *Call, method link.Method[Request, Reply], request Request, looks bool) (Reply, error) {
	reply, err := ask(ctx, c, method, request)
	deeds := P(&reply).Witness().Deeds
	P(&reply).Witness().Deeds = nil
	if guest := c.Computer.Linked(); err != nil && !looks && guest != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastDeedsTime)
		defer cancel()
		var unheard error
		if deeds, unheard = wire.LastDeeds.Call(ctx, guest, link.None{}); unheard != nil {
			c.note(apitype.Effect{Kind: apitype.EffectUnchecked, How: "the computer did not say what it had done"})
		}
	}
	for _, d := range deeds[:min(len(deeds), limits.ActionEffects)] {
		if !slices.Contains([]string{wire.OfHost, wire.OfApplication}, d.Of) {
			d.Subject, d.Of = "", ""
		}
		e := apitype.Effect{Kind: d.Kind, Subject: fmt.Sprintf("%.260s", d.Subject), Of: d.Of, How: fmt.Sprintf("%.60s", d.How)}
		switch {
		case d.Kind == wire.DeedSubmit, d.Kind == wire.DeedDeletion:
			c.note(e)
		case d.Kind == wire.DeedSecret && len(c.Effects) > 0 && c.Effects[0].Kind == d.Kind:
			c.Effects[0].Subject, c.Effects[0].Of = e.Subject, e.Of
		}
	}
	return reply, err
}

// note adds an effect, once. Past the limit, it says only that there were more.
func (c *Call) note(e apitype.Effect) {
	if len(c.Effects) >= limits.ActionEffects {
		e = apitype.Effect{Kind: apitype.EffectUnchecked, How: "more effects than are noted for one action"}
	}
	if !slices.Contains(c.Effects, e) {
		c.Effects = append(c.Effects, e)
	}
}

// noteRemovals notes the paths that a command removes, and nothing else of it.
func (c *Call) noteRemovals(command string) {
	if len(command) > limits.CommandBytes { // The guest refuses it.
		return
	}
	found, understood := removal.Find(command)
	for _, r := range found {
		c.note(apitype.Effect{Kind: wire.DeedDeletion, Subject: fmt.Sprintf("%.300s", r.Path), Of: wire.OfFile, How: r.Program})
	}
	if !understood {
		c.note(apitype.Effect{Kind: apitype.EffectUnchecked, How: "a command that could not be parsed"})
	}
}
