package selfcheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
)

// tryAccessibility asks the registry, then reads the frontmost window that has a tree.
func (c *Checker) tryAccessibility(ctx context.Context) (string, error) {
	count, err := c.Native.Check(ctx)
	if err != nil {
		return "", err
	}
	detail := fmt.Sprintf("the registry lists %d applications", count)
	for _, layer := range window.Stack(c.Desktop.X) {
		// An application that is frozen is the user's to close, and says nothing about the bus.
		switch tree, err := c.Native.Read(ctx, layer); {
		case errors.Is(err, a11y.ErrFrozen):
			return fmt.Sprintf("%s; %s does not answer", detail, element.Quote(layer.Title)), nil
		case err == nil:
			return fmt.Sprintf("%s; read %d elements of %s", detail, len(tree.Elements), element.Quote(layer.Title)), nil
		}
	}
	return detail, nil
}

// restartRegistry ends the registry. The bus starts another, with which applications register again.
func (c *Checker) restartRegistry(ctx context.Context) (string, error) {
	return restart("restarted the accessibility registry", "at-spi2-registryd")(ctx)
}

func (c *Checker) restartAccessibilityBus(ctx context.Context) (string, error) {
	c.Native.Reset()
	return restart("restarted the accessibility bus; applications that were open are read by OCR until they are opened again",
		"at-spi-bus-launcher", "at-spi2-registryd")(ctx)
}

func (c *Checker) tryOCR(ctx context.Context) (string, error) {
	return "drew a line of text and read it", c.OCR.Check(ctx)
}

func (c *Checker) restartOCR(context.Context) (string, error) {
	c.OCR.Reset()
	return "restarted tesseract", nil
}

// tryBrowser asks the running browser. If none runs, a headless one is tried, so that no window opens.
func (c *Checker) tryBrowser(ctx context.Context) (string, error) {
	if c.Browser.PID() != 0 {
		return "the running browser answered", c.Browser.Check(ctx)
	}
	profile, err := os.MkdirTemp("", "selfcheck-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(profile)
	cmd := exec.CommandContext(ctx, "chromium", "--headless", "--disable-gpu", "--disable-background-networking", "--user-data-dir="+profile,
		"--dump-dom", "data:text/html,<script>document.write(6*7)</script>")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	if page, err := cmd.Output(); !bytes.Contains(page, []byte("42")) {
		return "", fmt.Errorf("a headless browser did not run a page: %w", errors.Join(ctx.Err(), err, errors.New("no result")))
	}
	return "the browser is closed; a headless one ran a page", nil
}

func (c *Checker) restartBrowser(ctx context.Context) (string, error) {
	if c.Browser.PID() == 0 {
		return "tried again", nil
	}
	return "restarted the browser, which closed its tabs", c.Browser.Restart(ctx)
}
