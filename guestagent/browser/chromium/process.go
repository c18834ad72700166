// Package chromium starts and stops the computer's one visible Chromium, and keeps its profile fit for that:
// no prompts, no traffic of its own, and no login lost.
package chromium

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Program is the browser itself. Debian's wrapper in /usr/bin adds keys for Google's services, which would call home.
const Program = "/usr/lib/chromium/chromium"

// Options say where a browser keeps its files.
type Options struct {
	Profile   string
	Downloads string
	// Env is added to this process's environment.
	Env []string
}

// Process is a running browser.
type Process struct {
	Conn *cdp.Conn
	// Exited is closed when the process has ended.
	Exited <-chan struct{}
	cmd    *exec.Cmd
	stderr *head
}

func flags(profile string) []string {
	flags := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile, "--password-store=basic",
		// The window.
		"--start-maximized", "--force-device-scale-factor=1", "--disable-smooth-scrolling", "--disable-gpu",
		// No prompts.
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble", "--noerrdialogs",
		"--disable-search-engine-choice-screen", "--deny-permission-prompts", "--disable-hang-monitor",
		"--disable-prompt-on-repost", "--disable-popup-blocking", "--disable-infobars",
		// No traffic of its own.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
		"--disable-component-extensions-with-background-pages", "--disable-domain-reliability", "--no-pings",
		"--disable-client-side-phishing-detection", "--disable-breakpad", "--disable-field-trial-config",
		"--disable-auto-reload", "--gaia-url=http://127.0.0.1:1", "--gcm-checkin-url=http://127.0.0.1:1",
		"--component-updater=url-source=http://127.0.0.1:1",
		// A page answers at once, covered or not, and a document that was left is gone.
		"--allow-pre-commit-input", "--disable-renderer-backgrounding", "--disable-backgrounding-occluded-windows",
		"--disable-background-timer-throttling", "--disable-ipc-flooding-protection", "--disable-back-forward-cache",
		"--enable-aggressive-domstorage-flushing",
		"--disable-features=" + strings.Join([]string{
			"Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication", "NetworkTimeServiceQuerying",
			"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LensOverlay", "PaintHolding", "Prerender2",
			"GlobalMediaControls", "AimEnabled", "PreconnectToSearch",
			// The browser's own bars stay native: as web pages they cost a renderer.
			"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI",
		}, ","),
	}
	if os.Geteuid() == 0 { // Chromium has no sandbox for root. A computer's desktop user is never root.
		flags = append(flags, "--no-sandbox", "--test-type")
	}
	return append(flags, "about:blank")
}

// Start launches the browser. It is ready once its connection answers.
func Start(ctx context.Context, o Options) (*Process, error) {
	lock, err := prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	commandsIn, commandsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer commandsIn.Close()
	repliesIn, repliesOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commandsOut.Close())
	}
	defer repliesOut.Close()

	exited := make(chan struct{})
	p := &Process{Conn: cdp.New(repliesIn, commandsOut), Exited: exited, cmd: exec.Command(Program, flags(o.Profile)...), stderr: &head{}}
	// Without these three, a bar says that the keys are missing.
	noKeys := []string{"GOOGLE_API_KEY=no", "GOOGLE_DEFAULT_CLIENT_ID=no", "GOOGLE_DEFAULT_CLIENT_SECRET=no"}
	p.cmd.Env = slices.Concat(os.Environ(), noKeys, o.Env)
	p.cmd.ExtraFiles = []*os.File{commandsIn, repliesOut, lock}
	p.cmd.Stderr = p.stderr
	p.cmd.WaitDelay = 50 * time.Millisecond // Its helpers hold standard error open a little longer.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := p.cmd.Start(); err != nil {
		p.Conn.Close()
		return nil, fault.New(fault.Unavailable, "Chromium cannot be started: %v", err).
			Try("Use a computer whose image has Debian's chromium package.")
	}
	go func() {
		_ = p.cmd.Wait() // Explain reads the state.
		p.Conn.Close()
		close(exited)
	}()
	return p, nil
}

// PID is the id of the process that owns the browser's windows.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stop asks the browser to quit, which saves its profile, and kills it if it has not within patience.
func (p *Process) Stop(patience time.Duration) {
	p.Conn.Session("").Start("Browser.close", nil)
	select {
	case <-p.Exited:
	case <-time.After(patience):
		_ = syscall.Kill(-p.PID(), syscall.SIGKILL)
		<-p.Exited
	}
}

// Explain says why a browser that has exited did not start.
func (p *Process) Explain() error {
	said := strings.TrimSpace(string(p.stderr.text))
	if strings.Contains(strings.ToLower(said), "sandbox") {
		return fault.New(fault.Unavailable, "Chromium's sandbox cannot start in this computer, and the browser does not run without it").
			Try("Allow unprivileged user namespaces on the host; `computer-mcp status` shows whether they work.")
	}
	return fault.New(fault.Unavailable, "Chromium did not start (%v): %s", p.cmd.ProcessState, said).
		Try("Try again; if it fails again, run `computer-mcp restart`.")
}

// head keeps the start of a stream.
type head struct{ text []byte }

func (h *head) Write(p []byte) (int, error) {
	h.text = append(h.text, p[:min(len(p), 1000-len(h.text))]...)
	return len(p), nil
}
