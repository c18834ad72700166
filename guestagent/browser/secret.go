package browser

import (
	"context"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// admit refuses unless the document is of the secret's site. Until then, the value is sent to no page's process.
func (d *document) admit(ctx context.Context, secret *wire.Secret) error {
	var origin string
	if err := d.run(ctx, ask(&origin, "ownOrigin")); err != nil {
		return err
	}
	d.tab.in.Deeds.Note(deed.AtAddress(wire.DeedSecret, origin, ""))
	return secret.ForOrigin(origin)
}

func (a *action) fillSecret(ctx context.Context) error {
	err := a.onTarget(ctx, func() error {
		a.began = time.Now()
		if err := a.target.doc.admit(ctx, a.secret); err != nil {
			return err
		}
		_, _, err := a.target.aim(ctx, need{Enabled: true}, ask(nil, "focus", a.target.id))
		return err
	})
	if err != nil {
		return err
	}
	var held bool
	a.expect(ask(&held, "holdsSecret", a.target.id, a.secret.Value), func() error {
		if a.result.Value = "••••"; !held {
			return fault.New(fault.NotVerified, "the secret was typed, but the field does not hold it").
				Try("The page changed or refused it. Check that this is the right field.")
		}
		return nil
	})
	a.sent = true
	return a.target.doc.run(ctx, ask(nil, "putSecret", a.target.id, a.secret.Value, true))
}

// TypeSecret puts a secret into the field if that is of its site, and reports whether the field then holds it.
func (f *Field) TypeSecret(ctx context.Context, secret *wire.Secret, replace bool) (held bool, err error) {
	d := f.node.doc
	if err = d.admit(ctx, secret); err == nil {
		err = d.run(ctx, ask(nil, "putSecret", f.node.id, secret.Value, replace))
	}
	if err != nil {
		return false, explainRefusal(err, "that has the keyboard")
	}
	_ = d.runWithin(ctx, glance, ask(&held, "holdsSecret", f.node.id, secret.Value)) // A page that has moved on does not hold it.
	return held, nil
}
