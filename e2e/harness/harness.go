// Package harness drives the built binaries as a user does: through the command line, and through
// the official MCP client. A test package calls Main from its TestMain.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Patience is how long a test waits for something that should happen at once, so that a loaded machine passes.
const Patience = 60 * time.Second

var (
	// Root is the checkout.
	Root string
	// Binary is the host binary under test. The agent is beside it.
	Binary string
	// scratch holds what lasts as long as the test process.
	scratch string
)

// Main builds the binaries, runs the tests, and removes the shared computer.
func Main(m *testing.M) {
	err := build()
	status := 1
	if err == nil {
		status = m.Run()
		err = closeShared()
	}
	if err = errors.Join(err, os.RemoveAll(scratch)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

// build works on copies, because a later build would count as newer and replace the tests' daemons.
func build() (err error) {
	work, err := exec.Command("go", "env", "GOWORK").Output()
	if err != nil {
		return err
	}
	Root = filepath.Dir(strings.TrimSpace(string(work)))
	if scratch, err = os.MkdirTemp("", "cmcp-e2e-"); err != nil {
		return err
	}
	Binary = filepath.Join(scratch, "computer-mcp")
	if err := os.MkdirAll(filepath.Join(Root, "bin"), 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(Root, "bin", ".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	steps := [][]string{{"make", "-s", "build"}, {"cp", "bin/computer-mcp", "bin/computer-guestagent", scratch}}
	if os.Getenv("E2E_PREBUILT") != "" {
		steps = steps[1:]
	}
	for _, step := range steps {
		cmd := exec.Command(step[0], step[1:]...)
		cmd.Dir = Root
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(step, " "), err, out)
		}
	}
	return nil
}

// Eventually waits until the condition holds, and fails the test if it never does.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting after %v for %s", Patience, what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
