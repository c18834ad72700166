package console

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestTheCopiedConfigurationWorksUntilRevoked(t *testing.T) {
	m := harness.Shared(t)
	b := tab.Open(t, m, "connect")
	b.Click("New connection")
	b.Fill("Name", markup)
	b.ClickIn("dialog", "Read")
	b.Click("Create connection")
	b.Sees("Configuration for " + markup)
	staysText(t, b)
	status := func(text string) {
		t.Helper()
		b.Until(`document.querySelector("tr:has([aria-current=true])").innerText.includes(` + tab.Quote(text) + `)`)
	}
	status("Not connected")

	b.Click("Copy configuration")
	agent := harness.Connection{Config: copied(t, b)}.Connect(t)
	agent.Must(t, "desktop_screenshot", nil)
	status("Connected")
	tools, err := agent.Session.ListTools(t.Context(), nil)
	if err != nil || strings.Contains(tab.Quote(tools), `"name":"terminal_run"`) {
		t.Fatalf("a read connection is offered terminal_run, or nothing: %v", err)
	}
	b.Click("Codex")
	b.Sees("[mcp_servers.", "--client codex")

	b.Click("Activity")
	staysText(t, b)
	b.Click("Connect agent")
	b.Click("More for " + markup)
	b.Click("Revoke")
	b.ClickIn("dialog", "Revoke")
	b.Sees("revoked connection")
	agent.Refused(t, "forbidden", "desktop_screenshot", nil)
}

func TestStopAllowAndTrust(t *testing.T) {
	m := harness.Shared(t)
	agent := connect(t, m, "consented")
	t.Cleanup(func() {
		m.Must(t, "configure", "--consent", "auto")
		m.Must(t, "allow")
	})
	move := harness.Args{"action": "move", "x": 5, "y": 5, "screenshot": false}
	refused := func() {
		t.Helper()
		agent.Refused(t, "consent_required", "desktop_action", move)
	}
	b := tab.Open(t, m, "connect")
	stop := func() {
		t.Helper()
		b.Click("Stop agent input")
		b.Sees("Agent input is stopped on shared.", "Stopped by you")
		refused()
	}
	stop()
	b.Click("Resume")
	b.Lacks("Agent input is stopped")
	agent.Must(t, "desktop_action", move)

	b.Resize(390, 800)
	b.Click("Stop agent input")
	b.Sees("Agent input is stopped on shared.")
	refused()
	b.Click("Resume")
	b.Lacks("Agent input is stopped")
	b.Resize(1440, 900)

	b.Click("Computers")
	b.Click("More for shared")
	b.Click("Settings")
	b.Fill("Agents need consent", "Always")
	b.Click("Save")
	b.Sees("Saved the settings of shared.")
	stop()
	b.Click("Allow for 10 minutes")
	b.Sees("Allowed for 9:")
	agent.Must(t, "desktop_action", move)

	stop()
	b.Click("Connect agent")
	b.Click("More for consented")
	b.Click("Trust to act without asking")
	b.Sees("Trusted")
	agent.Must(t, "desktop_action", move)
	b.Click("More for consented")
	b.Click("Stop trusting")
	b.Sees("Stopped by you")
	refused()

	outcome := ask(t, agent, harness.Args{"message": "May I?", "need": "consent"})
	b.Sees("May I?")
	b.ClickIn("main", "Allow for 10 minutes")
	equal(t, "what the agent learns", outcome(), "allowed")
	agent.Must(t, "desktop_action", move)
}
