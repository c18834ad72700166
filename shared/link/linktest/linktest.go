// Package linktest connects a test to a Mux through a real link.
package linktest

import (
	"net"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Dial returns a link to mux. When the test ends, so do the link and every handler.
func Dial(t testing.TB, mux *link.Mux) *link.Client {
	t.Helper()
	near, far := net.Pipe()
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = mux.Serve(t.Context(), far) // A failure shows at the dialing end.
	}()
	t.Cleanup(func() { <-served })
	client, err := link.Dial(t.Context(), near, "/", nil)
	if err != nil {
		t.Fatal(err)
	}
	return client
}
