package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/tunnel"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	tunDevice = "/dev/net/tun"
	// interfaceName does not begin with "tun", because Chromium counts itself offline with only such a one.
	interfaceName = "net0"
	sshProxyFile  = "/etc/ssh/ssh_config.d/computer-mcp.conf"
	// proxyMark exists if programs must use the proxy.
	proxyMark = runDir + "/proxied"
)

// Proxied reports whether this computer can have no network interface.
var Proxied = sync.OnceValue(func() bool {
	_, err := os.Stat(proxyMark)
	return err == nil
})

func canMakeInterface() bool {
	var capabilities [2]unix.CapUserData
	if unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &capabilities[0]) != nil || capabilities[0].Effective&(1<<unix.CAP_NET_ADMIN) == 0 {
		return false
	}
	device, err := os.OpenFile(tunDevice, os.O_RDWR, 0)
	return err == nil && device.Close() == nil
}

// prepareNetwork points programs at the tunnel, which comes and goes with the host's policy.
func prepareNetwork() error {
	// The engine's file names the host's resolvers and domains.
	err := errors.Join(os.WriteFile("/etc/resolv.conf", []byte("nameserver "+wire.TunnelResolver+"\n"), 0o644), os.RemoveAll(sshProxyFile))
	if _, missing := os.Stat(addedBundle); errors.Is(missing, fs.ErrNotExist) {
		err = errors.Join(err, writeFile(addedBundle, nil))
	}
	if err != nil || canMakeInterface() {
		return err
	}
	ssh := fmt.Sprintf("Host * !localhost !127.* !::1\n  ProxyCommand %s %s %%h %%p\n", wire.AgentPath, tunnel.RoleConnect)
	return errors.Join(writeFile(proxyMark, nil), writeFile(sshProxyFile, []byte(ssh)))
}

func writeFile(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
}

// networkEnv leads programs that bring their own certificates to the system's and, where there is no interface, to the proxy.
func networkEnv() []string {
	env := []string{"SSL_CERT_FILE=" + systemBundle, "REQUESTS_CA_BUNDLE=" + systemBundle, "NODE_EXTRA_CA_CERTS=" + addedBundle}
	if Proxied() {
		proxy, direct := "http://"+tunnel.ProxyAddress(), "localhost,127.0.0.1,::1"
		env = append(env, "http_proxy="+proxy, "https_proxy="+proxy, "no_proxy="+direct,
			"HTTP_PROXY="+proxy, "HTTPS_PROXY="+proxy, "NO_PROXY="+direct, "NODE_USE_ENV_PROXY=1")
	}
	return env
}

// openInterface returns the descriptor of a new interface that all traffic is routed to.
func (d *desktop) openInterface() (int, error) {
	fd, err := unix.Open(tunDevice, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return -1, fmt.Errorf("open %s: %w", tunDevice, err)
	}
	request, _ := unix.NewIfreq(interfaceName)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	script := fmt.Sprintf("link set %[1]s mtu %[2]d up\naddress add %[3]s dev %[1]s\nroute add default dev %[1]s\n", interfaceName, wire.TunnelMTU, wire.TunnelGuest)
	if off, _ := os.ReadFile("/proc/sys/net/ipv6/conf/default/disable_ipv6"); string(off) == "0\n" {
		// An address that appeared later would make Chromium drop its requests, because the network has changed.
		script = fmt.Sprintf("link set %[1]s addrgenmode none\n%[2]saddress add %[3]s dev %[1]s nodad\nroute add ::/0 dev %[1]s\n", interfaceName, script, wire.TunnelGuest6)
	}
	if err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err == nil {
		err = d.runAsRoot(script, "ip", "-batch", "-")
	}
	if err != nil {
		return -1, errors.Join(fmt.Errorf("make the network interface: %w", err), unix.Close(fd))
	}
	return fd, nil
}

// runAsRoot runs one of the image's tools to its end. The input must fit a pipe.
func (d *desktop) runAsRoot(input string, argv ...string) error {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	stdin, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	_, _ = io.WriteString(feed, input)
	_ = feed.Close()
	p, err := d.reaper.start(path, argv, &os.ProcAttr{Dir: "/", Env: []string{"PATH=" + os.Getenv("PATH")}, Files: []*os.File{stdin, d.programOutput, d.programOutput}})
	if err != nil {
		return err
	}
	if ending := p.wait(context.Background(), 0); p.status != 0 {
		return fmt.Errorf("`%s` %w; the desktop log says why", strings.Join(argv, " "), ending)
	}
	return nil
}
