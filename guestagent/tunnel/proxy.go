package tunnel

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// RoleConnect is the agent's first argument when ssh runs it to pass the proxy.
const RoleConnect = "connect"

// ProxyAddress is where the proxy listens. No host port can have a console's number.
func ProxyAddress() string { return fmt.Sprintf("127.0.0.1:%d", limits.FirstConsolePort) }

// serveProxy is an HTTP proxy whose every connection is a call to the host.
func (t *tunnel) serveProxy(ctx context.Context, listener net.Listener) {
	plain := &httputil.ReverseProxy{
		// A query that Go cannot parse is still the server's to read.
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport:     &http.Transport{DialContext: t.dial, DisableCompression: true, IdleConnTimeout: 5 * time.Second},
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { refuse(w, err) },
	}
	server := &http.Server{ReadHeaderTimeout: limits.Connect, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			t.connect(w, r)
		} else {
			plain.ServeHTTP(w, r)
		}
	})}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(listener)
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if fault.Is(err, fault.Forbidden) {
		status = http.StatusForbidden
	}
	http.Error(w, err.Error(), status)
}

func (t *tunnel) callAddress(address string) answer {
	host, digits, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return answer{err: fault.New(fault.Forbidden, "%.300q is not a host and a port", address)}
	}
	return t.calls.call(host, uint16(port))
}

func (t *tunnel) dial(_ context.Context, _, address string) (net.Conn, error) {
	a := t.callAddress(address)
	if a.err != nil {
		return nil, a.err
	}
	near, far := net.Pipe()
	go a.join(pipeEnd{duplex.Socket{Conn: far}})
	return near, nil
}

// pipeEnd cannot half-close, and the transport must learn where a response without a length ends.
type pipeEnd struct{ duplex.Socket }

func (p pipeEnd) CloseWrite() error { return p.Close() }

func (t *tunnel) connect(w http.ResponseWriter, r *http.Request) {
	a := t.callAddress(r.URL.Host)
	if a.err != nil {
		refuse(w, a.err)
		return
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		a.hangUp()
		return
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "HTTP/1.1 200 Connected\r\n\r\n") // A failure shows again in the copy.
	early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	a.join(hijacked{duplex.Socket{Conn: conn}, io.MultiReader(early, conn)})
}

type hijacked struct {
	duplex.Socket
	reader io.Reader
}

func (h hijacked) Read(p []byte) (int, error) { return h.reader.Read(p) }

// Connect joins standard input and output to a host through the proxy, as ssh's ProxyCommand must.
func Connect(host, port string) error {
	conn, err := net.Dial("tcp", ProxyAddress())
	if err != nil {
		return err
	}
	defer conn.Close()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: net.JoinHostPort(host, port)}}
	if err := request.Write(conn); err != nil {
		return err
	}
	reader := bufio.NewReader(conn)
	reply, err := http.ReadResponse(reader, request) //nolint:bodyclose // Its body is the connection.
	if err != nil {
		return err
	}
	if reply.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(reply.Body)
		return errors.New(cmp.Or(string(why), reply.Status))
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		_ = duplex.Socket{Conn: conn}.CloseWrite()
	}()
	_, err = io.Copy(os.Stdout, reader)
	return err
}
