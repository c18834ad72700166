// Package signin lets the owner prove who they are on the console's port. Cookies are shared between
// ports, so a single-use code is traded for a token that the page keeps and sends as a header.
package signin

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/host/internal/token"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// TokenPrefix begins every owner's token.
const TokenPrefix = "cmo_"

// Desk issues and checks the owner's codes and tokens.
type Desk struct {
	store *store.Store

	mu    sync.Mutex
	codes map[token.Hash]time.Time
	// requests has the token of each request in progress, by the function that ends it.
	requests map[*context.CancelFunc]token.Hash
}

// New returns a Desk whose tokens outlive the daemon. Its codes do not.
func New(s *store.Store) *Desk {
	return &Desk{store: s, codes: map[token.Hash]time.Time{}, requests: map[*context.CancelFunc]token.Hash{}}
}

// SignIn is the purpose of a code that Redeem takes.
const SignIn = "sign in"

// Code returns a code that is good for one use with the same purpose, and when it expires.
func (d *Desk) Code(purpose string) (string, time.Time) {
	code, _ := token.New("")
	hash := token.HashOf(purpose + "\n" + code)
	expires := store.Now().Add(limits.ConsoleLink)
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.codes, func(_ token.Hash, at time.Time) bool { return time.Now().After(at) })
	d.codes[hash] = expires
	return code, expires
}

// Spend uses up a code.
func (d *Desk) Spend(purpose, code string) error {
	hash := token.HashOf(purpose + "\n" + code)
	d.mu.Lock()
	defer d.mu.Unlock()
	expires := d.codes[hash]
	delete(d.codes, hash)
	if time.Now().After(expires) {
		return fault.New(fault.Unauthorized, "this link has expired or was already used").Try("Run `computer-mcp open` for a new one.")
	}
	return nil
}

// Redeem trades a code for a token.
func (d *Desk) Redeem(ctx context.Context, code string) (apitype.Credential, error) {
	if err := d.Spend(SignIn, code); err != nil {
		return apitype.Credential{}, err
	}
	secret, hash := token.New(TokenPrefix)
	c := apitype.Credential{Token: secret, ExpiresAt: store.Now().Add(limits.ConsoleSignIn)}
	if _, err := d.store.ExecContext(ctx, `DELETE FROM owner_tokens WHERE expires_at < ?`, time.Now().UnixMilli()); err != nil {
		return c, err
	}
	_, err := d.store.ExecContext(ctx, `INSERT INTO owner_tokens VALUES (?, ?)`, hash[:], store.Time(&c.ExpiresAt))
	return c, err
}

// Check refuses a token that is unknown or has expired.
func (d *Desk) Check(ctx context.Context, secret string) error {
	hash, valid := token.HashOf(secret), false
	err := d.store.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM owner_tokens WHERE token_hash = ? AND expires_at > ?)`, hash[:], time.Now().UnixMilli()).Scan(&valid)
	if err == nil && !valid {
		return fault.New(fault.Unauthorized, "this sign-in has ended").Try("Run `computer-mcp open` to sign in again.")
	}
	return err
}

// Bind returns a context that ends when the token is signed out.
func (d *Desk) Bind(ctx context.Context, secret string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.requests[&cancel] = token.HashOf(secret)
	return ctx, func() {
		cancel()
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.requests, &cancel)
	}
}

// SignOut ends a token, and every stream that was opened with it.
func (d *Desk) SignOut(ctx context.Context, secret string) error {
	hash := token.HashOf(secret)
	_, err := d.store.ExecContext(ctx, `DELETE FROM owner_tokens WHERE token_hash = ?`, hash[:])
	d.mu.Lock()
	defer d.mu.Unlock()
	for cancel, bound := range d.requests {
		if bound == hash {
			(*cancel)()
		}
	}
	return err
}
