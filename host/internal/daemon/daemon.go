// Package daemon is the one process that serves a catalog. It wires the other packages together,
// and is the only writer of the catalog's database. Computers outlive it.
package daemon

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/api"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/live"
	"github.com/computer-mcp/computer-mcp/host/internal/recording"
	"github.com/computer-mcp/computer-mcp/host/internal/signin"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/host/internal/version"
)

// drain is how long requests may take to end after they were cancelled.
const drain = 5 * time.Second

// Run serves the catalog until ctx ends or the owner stops it. It calls ready once the socket answers.
// If another daemon serves the catalog, it calls ready and returns.
func Run(ctx context.Context, dir catalog.Dir, ready func()) error {
	version.Built() // Read now, before an upgrade replaces the file.
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	lock, err := claim(ctx, dir)
	if err != nil {
		return err
	}
	if lock == nil {
		ready()
		return nil
	}
	defer lock.Close()
	ctx, shutdown := context.WithCancel(ctx)
	defer shutdown()

	db, err := store.Open(ctx, dir.Database())
	if err != nil {
		return err
	}
	defer db.Close()
	console, err := listenConsole(dir)
	if err != nil {
		return err
	}
	defer console.Close()
	services, err := assemble(ctx, dir, db)
	if err != nil {
		return err
	}
	defer services.Audit.Close()
	defer services.Networks.Close()
	defer services.Computers.Close()
	socket, err := listenSocket(dir)
	if err != nil {
		return err
	}
	port, entrance := live.Share(console), &gate.Gate{Services: services}
	services.Computers.Hooks = append(services.Computers.Hooks, computer.Hooks{Linked: entrance.WatchCorners})
	routes := api.New(api.Options{
		Gate: entrance, Desk: signin.New(db),
		Viewers: live.NewHub(port), Recordings: &recording.Library{Dir: dir, Events: services.Events, Holds: services.Holds},
		Port: console.Addr().(*net.TCPAddr).Port, Executable: executable, Shutdown: shutdown,
	})
	stopSocket, stopConsole := serve(ctx, socket, routes.Socket()), serve(ctx, port, routes.Console())
	log.Printf("version %s serves %s, with the console on %s", version.Number, dir, console.Addr())
	ready()
	for _, c := range services.Computers.List() {
		go c.Reconnect(ctx)
	}
	waitWhileKept(ctx, lock, dir.Socket())
	shutdown()
	return errors.Join(stopSocket(), stopConsole())
}

func serve(ctx context.Context, l net.Listener, h http.Handler) (stop func() error) {
	server := &http.Server{Handler: h, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = server.Serve(l) }()
	return func() error {
		ctx, cancel := context.WithTimeout(context.Background(), drain)
		defer cancel()
		_ = server.Shutdown(ctx)
		return server.Close()
	}
}
