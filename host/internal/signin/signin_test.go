package signin

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, what string, err error) {
	t.Helper()
	if !fault.Is(err, fault.Unauthorized) || !strings.Contains(fault.From(err).Hint, "computer-mcp open") {
		t.Errorf("%s: want a refusal that says to run open, got %v", what, err)
	}
}

func TestLinksAndTokensExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "catalog.db"))
		must(t, err)
		defer s.Close()
		d := New(s)
		prompt, _ := d.Code(SignIn)
		late, _ := d.Code(SignIn)
		ticket, _ := d.Code("a download")

		time.Sleep(limits.ConsoleLink - time.Second)
		credential, err := d.Redeem(t.Context(), prompt)
		must(t, err)
		_, err = d.Redeem(t.Context(), prompt)
		refused(t, "a used link", err)
		_, err = d.Redeem(t.Context(), ticket)
		refused(t, "a ticket as a link", err)

		time.Sleep(2 * time.Second)
		_, err = d.Redeem(t.Context(), late)
		refused(t, "an expired link", err)
		refused(t, "an expired ticket", d.Spend("a download", ticket))

		time.Sleep(time.Until(credential.ExpiresAt) - time.Second)
		must(t, d.Check(t.Context(), credential.Token))
		time.Sleep(2 * time.Second)
		refused(t, "an expired token", d.Check(t.Context(), credential.Token))
	})
}
