package dialer

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
)

// headerBytes bounds an HTTP header, from a guest or a proxy.
const headerBytes = 64 << 10

// proxies picks the proxy for a URL, or nil.
type proxies func(*url.URL) (*url.URL, error)

func readProxies(env map[string]string) proxies {
	get := func(name string) string { return cmp.Or(env[name], env[strings.ToUpper(name)]) }
	all := get("all_proxy")
	return (&httpproxy.Config{HTTPProxy: cmp.Or(get("http_proxy"), all), HTTPSProxy: cmp.Or(get("https_proxy"), all), NoProxy: get("no_proxy")}).ProxyFunc()
}

func address(t journal.Target) string { return net.JoinHostPort(t.Host, strconv.Itoa(int(t.Port))) }

// choose sends port 80 by http_proxy, and every other by https_proxy.
func (p proxies) choose(t journal.Target) (*url.URL, error) {
	if addrs := known(t.Host); addrs != nil && addrs[0].IsLoopback() {
		return nil, nil
	}
	target := &url.URL{Scheme: "https", Host: address(t)}
	if t.Port == 80 {
		target.Scheme = "http"
	}
	return p(target)
}

// any reports whether the web reaches a name by a proxy.
func (p proxies) any(name string) bool {
	plain, _ := p.choose(journal.Target{Host: name, Port: 80})
	secure, _ := p.choose(journal.Target{Host: name, Port: 443})
	return plain != nil || secure != nil
}

func (d *Dialer) throughProxy(ctx context.Context, c *connection) (Upstream, error) {
	if c.Protocol != journal.TCP {
		return nil, plainError("the host's proxy carries no UDP")
	}
	conn, err := d.dialProxy(ctx, c.proxy)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, conn.Reset)
	var status int
	if strings.HasPrefix(c.proxy.Scheme, "socks5") {
		status, err = socksConnect(ctx, conn, c)
	} else {
		status, err = httpConnect(conn, c)
	}
	if stop() && err == nil && status == http.StatusOK {
		return conn, nil
	}
	conn.Reset()
	switch {
	case err != nil:
		return nil, plainError("the host's proxy did not connect")
	case c.Port != 80 || status == http.StatusProxyAuthRequired:
		return nil, plainError(fmt.Sprintf("the host's proxy answered %d %s", status, http.StatusText(status)))
	}
	// Most proxies tunnel only to port 443, and want plain HTTP as requests.
	if conn, err = d.dialProxy(ctx, c.proxy); err != nil {
		return nil, err
	}
	requests, input := io.Pipe()
	go func() {
		defer requests.Close()
		if forwardRequests(conn, requests, c) != nil || conn.CloseWrite() != nil {
			conn.Reset()
		}
	}()
	return rewriter{conn, input}, nil
}

func (d *Dialer) dialProxy(ctx context.Context, at *url.URL) (duplex.Socket, error) {
	port, ok := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[at.Scheme]
	if !ok {
		return duplex.Socket{}, plainError("the host's proxy is not an http, https or socks5 one")
	}
	conn, err := d.system.Dial(ctx, journal.TCP, net.JoinHostPort(at.Hostname(), cmp.Or(at.Port(), port)))
	if err != nil {
		return duplex.Socket{}, plainError("the host's proxy cannot be reached: " + explain(err))
	}
	if at.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: at.Hostname()})
	}
	return duplex.Socket{Conn: conn}, nil
}

// dialed hands the SOCKS client a connection that exists.
type dialed struct{ conn net.Conn }

func (d dialed) Dial(string, string) (net.Conn, error) { return d.conn, nil }

func socksConnect(ctx context.Context, conn net.Conn, c *connection) (status int, err error) {
	socks, err := proxy.FromURL(c.proxy, dialed{conn})
	if err == nil {
		_, err = socks.(proxy.ContextDialer).DialContext(ctx, journal.TCP, address(c.Target))
	}
	return http.StatusOK, err
}

func authorize(header http.Header, at *url.URL) {
	if at.User != nil {
		password, _ := at.User.Password()
		header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(at.User.Username()+":"+password)))
	}
}

func httpConnect(conn net.Conn, c *connection) (status int, err error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: address(c.Target)}, Header: http.Header{}}
	authorize(request.Header, c.proxy)
	if err := request.Write(conn); err != nil {
		return 0, err
	}
	reply, err := http.ReadResponse(bufio.NewReader(byteReader{io.LimitReader(conn, headerBytes)}), request) //nolint:bodyclose // Its body is the connection.
	if err != nil {
		return 0, err
	}
	return reply.StatusCode, nil
}

// byteReader keeps a buffer from taking the greeting of a server that speaks first.
type byteReader struct{ io.Reader }

func (r byteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }

// rewriter passes what the guest writes through forwardRequests.
type rewriter struct {
	duplex.Socket
	input *io.PipeWriter
}

func (r rewriter) Write(p []byte) (int, error) { return r.input.Write(p) }
func (r rewriter) CloseWrite() error           { return r.input.Close() }
func (r rewriter) Close() error                { return cmp.Or(r.input.Close(), r.Socket.Close()) }

func (r rewriter) Reset() {
	_ = r.input.Close()
	r.Socket.Reset()
}

// forwardRequests addresses every request to the admitted host, whatever the guest wrote in it.
func forwardRequests(to io.Writer, from io.Reader, c *connection) error {
	bounded := &io.LimitedReader{R: from}
	for reader := bufio.NewReader(bounded); ; {
		bounded.N = headerBytes
		if _, err := reader.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		request, err := http.ReadRequest(reader)
		if err != nil {
			return err
		}
		// An answer to TRACE could quote the proxy's password.
		if request.Method == http.MethodConnect || strings.EqualFold(request.Method, http.MethodTrace) || !strings.HasPrefix(request.URL.Path, "/") {
			return plainError("not a request for a page")
		}
		bounded.N = math.MaxInt64
		request.Host = strings.TrimSuffix(address(c.Target), ":80")
		request.URL.Scheme, request.URL.Host = "http", request.Host
		authorize(request.Header, c.proxy)
		if err := request.WriteProxy(to); err != nil {
			return err
		}
	}
}
