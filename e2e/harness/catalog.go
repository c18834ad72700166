package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Catalog is one COMPUTER_MCP_HOME, with its own daemon.
type Catalog struct {
	Home string
	// Env is the whole environment of its commands.
	Env []string
}

// NewCatalog returns an empty catalog. Its computers and its daemon end with the test.
func NewCatalog(t testing.TB, env ...string) *Catalog {
	c := newCatalog(filepath.Join(t.TempDir(), "catalog"), env...)
	t.Cleanup(func() {
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(c.Home, "daemon.log"))
			t.Logf("the daemon's log:\n%s", log)
		}
		must(t, c.close())
	})
	return c
}

func newCatalog(home string, env ...string) *Catalog {
	c := &Catalog{Home: home, Env: []string{"COMPUTER_MCP_HOME=" + home, "COMPUTER_MCP_BASE_IMAGE=" + cmp.Or(os.Getenv("COMPUTER_MCP_BASE_IMAGE"), "bootstrap")}}
	for _, name := range []string{"PATH", "HOME", "USER", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"} {
		if value, ok := os.LookupEnv(name); ok {
			c.Env = append(c.Env, name+"="+value)
		}
	}
	c.Env = append(c.Env, env...)
	return c
}

func (c *Catalog) close() error {
	if _, err := os.Stat(c.Home); err != nil {
		return nil //nolint:nilerr // The test never used the catalog.
	}
	var computers []struct{ Name string }
	_ = json.Unmarshal([]byte(c.Run("list", "--json").Stdout), &computers)
	var errs []error
	for _, computer := range computers {
		errs = append(errs, c.Run("delete", "--yes", "--name", computer.Name).Err())
	}
	return errors.Join(append(errs, c.Run("daemon", "stop").Err())...)
}

// Command prepares a run of the host binary.
func (c *Catalog) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Env = c.Env
	return cmd
}

// Output is what a command gave.
type Output struct {
	Args           []string
	Stdout, Stderr string
	Status         int
}

func (o Output) String() string {
	return fmt.Sprintf("`computer-mcp %s` exited %d\nstdout: %.4000s\nstderr: %.4000s", strings.Join(o.Args, " "), o.Status, o.Stdout, o.Stderr)
}

// Err is nil if the command succeeded.
func (o Output) Err() error {
	if o.Status == 0 {
		return nil
	}
	return errors.New(o.String())
}

// Finish runs a prepared command to its end.
func Finish(cmd *exec.Cmd) Output {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return Output{Args: cmd.Args[1:], Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// Run runs a command, which may fail.
func (c *Catalog) Run(args ...string) Output { return Finish(c.Command(args...)) }

// Must runs a command that has to succeed, and returns its standard output.
func (c *Catalog) Must(t testing.TB, args ...string) string {
	t.Helper()
	out := c.Run(args...)
	must(t, out.Err())
	return out.Stdout
}

// JSON runs a command with --json, and decodes what it printed.
func (c *Catalog) JSON(t testing.TB, into any, args ...string) {
	t.Helper()
	must(t, json.Unmarshal([]byte(c.Must(t, append([]string{"--json"}, args...)...)), into))
}

// Refused runs a command that has to fail with the code, and returns its error.
func (c *Catalog) Refused(t testing.TB, code string, args ...string) Failure {
	t.Helper()
	out := c.Run(append([]string{"--json"}, args...)...)
	var f Failure
	if json.Unmarshal([]byte(out.Stdout), &f) != nil || out.Status == 0 || f.Error != code || f.Message == "" || f.Hint == "" {
		t.Fatalf("want %s with a message and a hint, but %v", code, out)
	}
	return f
}

// Failure is the form of every error.
type Failure struct{ Error, Message, Hint string }
