package harness

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// insideVariable marks the test process that runs in the namespaces.
const insideVariable = "E2E_ISOLATED"

// Isolated is Main for tests whose computers may dial. It runs them, their daemons and the embedded engine in new network
// and mount namespaces, with no interface but loopback and with 127.0.0.1 as the resolver. It needs root.
// The script runs in there first, to give loopback more addresses.
func Isolated(m *testing.M, script string) {
	if os.Getenv(insideVariable) != "" {
		if interfaces, err := net.Interfaces(); err != nil || len(interfaces) != 1 {
			fmt.Fprintln(os.Stderr, "the tests are not alone with loopback:", interfaces, err)
			os.Exit(1)
		}
		Main(m)
	}
	if err := errors.Join(isolate(script), os.RemoveAll(scratch)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func isolate(script string) error {
	if os.Geteuid() != 0 {
		return errors.New("these tests make a network namespace, so run them as root")
	}
	if err := build(); err != nil {
		return err
	}
	// A first start builds the image, which needs the network.
	warm := newCatalog(filepath.Join(scratch, "warm"))
	if err := errors.Join(warm.Run("init", "--name", "warm", "--context", "embedded").Err(), warm.Run("start").Err(), warm.close()); err != nil {
		return err
	}
	setUp := `ip link set lo up
echo nameserver 127.0.0.1 > "$0/resolv.conf"
printf '127.0.0.1 localhost\n::1 localhost\n' > "$0/hosts"
for file in resolv.conf hosts; do mount --bind "$0/$file" /etc/$file; done
` + script + "\nexec \"$@\""
	cmd := exec.Command("unshare", append([]string{"--net", "--mount", "--propagation", "slave", "sh", "-ec", setUp, scratch}, os.Args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), insideVariable+"=1", "E2E_PREBUILT=1"), os.Stdout, os.Stderr
	return cmd.Run()
}
