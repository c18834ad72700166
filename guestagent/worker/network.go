package worker

import (
	"context"
	"log"
	"net"

	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/tunnel"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Extra adds methods that only some kinds of computer have. They last until ctx ends.
type Extra func(ctx context.Context, mux *link.Mux) error

// Network serves the tunnel of a computer that has no network of its own.
func Network(system tunnel.System, proxied bool) Extra {
	return func(ctx context.Context, mux *link.Mux) error {
		channel, err := logs.Default.Open(wire.NetworkLog)
		if err != nil {
			return err
		}
		var proxy net.Listener
		if proxied {
			if proxy, err = net.Listen("tcp", tunnel.ProxyAddress()); err != nil {
				// A desktop without a network is still of use, and the host will report the missing methods.
				log.Printf("start the proxy: %v", err)
				return nil
			}
		}
		tunnel.Serve(ctx, mux, system, proxy, channel)
		return nil
	}
}
