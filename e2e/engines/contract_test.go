package engines_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/engines"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestPodman(t *testing.T) { contract(t, engines.Podman(t), "Podman") }
func TestDocker(t *testing.T) { contract(t, engines.Docker(t), "Docker") }

// canary is in the environment of every command, as a variable of its own and as a proxy exception.
const canary = "host-canary-7f3a.invalid"

// rig is one running computer on the engine under test.
type rig struct {
	*harness.Computer
	engine *engines.Engine
	// checks are doctor's, by name.
	checks map[string]check
}

type check struct{ Name, Result, Detail, Fix string }

// contract is what every engine must do. The cases share one computer, and each leaves it running.
func contract(t *testing.T, engine *engines.Engine, product string) {
	r := &rig{engine: engine, checks: map[string]check{}}
	catalog := r.catalog(t, "CANARY="+canary, "no_proxy="+canary)
	r.Computer = catalog.Start(t, "main", engine.Flags...)
	var report struct{ Checks []check }
	catalog.JSON(t, &report, append([]string{"doctor"}, engine.Flags...)...)
	for _, c := range report.Checks {
		if r.checks[c.Name] = c; c.Result == "blocked" || c.Fix == "" {
			t.Errorf("doctor says %+v", c)
		}
	}
	contains(t, "doctor's engine", r.checks["engine"].Detail, product)

	for _, c := range []struct {
		name string
		run  func(*rig, *testing.T)
	}{
		{"an agent browses, writes a file and finds it after a restart", (*rig).firstUse},
		{"programs are unprivileged", (*rig).unprivileged},
		{"nothing of the host is inside", (*rig).hostIsAbsent},
		{"the browser is sandboxed and listens on no port", (*rig).browserSandbox},
		{"a host port is the computer's too, and no other", (*rig).hostPort},
		{"a display needs its own cookie", (*rig).displays},
		{"orphans are reaped", (*rig).orphans},
		{"dead programs come back", (*rig).supervision},
		{"the desktop outlives a runaway program", (*rig).runaway},
		{"a hard kill leaves no stale lock", (*rig).hardKill},
		{"no process survives a stop", (*rig).stop},
		{"configure keeps the container", (*rig).configure},
		{"a refusing registry leads to the bootstrapped base", (*rig).refusingRegistry},
		{"a new agent rebuilds only its layer", (*rig).newAgent},
		{"the owner's own image gets the agent", (*rig).ownImage},
		{"an image is pulled, and one without a desktop is explained", (*rig).pulledImage},
		{"packages are added once the owner agrees", (*rig).packages},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(r, t) })
	}

	r.Must(t, "delete", "--yes")
	for _, path := range []string{r.containerPath("/json"), "/volumes/computer-mcp-" + r.ComputerID} {
		if _, err := engine.Request(http.MethodGet, path, nil); err == nil || !strings.Contains(err.Error(), "404") {
			t.Errorf("after delete, %s gives %v", path, err)
		}
	}
}

func (r *rig) catalog(t *testing.T, env ...string) *harness.Catalog {
	return harness.NewCatalog(t, slices.Concat(r.engine.Env, env)...)
}

func (r *rig) init(t *testing.T, c *harness.Catalog, name string, flags ...string) *rig {
	return &rig{Computer: c.Init(t, name, slices.Concat(r.engine.Flags, flags)...), engine: r.engine}
}

func (r *rig) containerPath(rest string) string {
	return "/containers/computer-mcp-" + r.ComputerID + rest
}

// container asks the engine itself.
func (r *rig) container(t *testing.T) (c struct {
	ID, Image string
	Mounts    []struct{ Type, Destination string }
}) {
	t.Helper()
	text, err := r.engine.Request(http.MethodGet, r.containerPath("/json"), nil)
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (r *rig) root(t *testing.T, script string) string {
	t.Helper()
	return strings.TrimSpace(r.Must(t, "exec", "--root", "--", "bash", "-c", script))
}

func (r *rig) succeeds(script string) bool {
	return r.Run("exec", "--", "bash", "-c", script).Status == 0
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// formPage turns its lamp blue once the right text has been saved.
const formPage = `<title>Form</title><style>input, button { display: block }</style><body>
<input id=field style="background:#01fe01;width:300px;height:60px">
<button id=save style="background:#02fe02;border:0;width:100px;height:60px"></button>
<div id=lamp style="background:#fe0000;width:100px;height:100px"></div>
<script>save.onclick = () => {
  if (field.value == "Grüße 测试 مرحبا") lamp.style.background = "#0000fe"
  fetch("/", {method: "POST", body: field.value})
}</script>`

func (r *rig) firstUse(t *testing.T) {
	const text = "Grüße 测试 مرحبا"
	agent, site := r.Agent(t), r.Serve(t, map[string]string{"index.html": formPage})
	agent.Must(t, "terminal_run", harness.Args{"command": "chromium " + site.URL, "background": true})
	field, save, lamp := agent.Spot(t, 0x01fe01), agent.Spot(t, 0x02fe02), agent.Spot(t, 0xfe0000)
	agent.Must(t, "desktop_action", harness.Args{"action": "click", "x": field.X, "y": field.Y})
	agent.Must(t, "desktop_action", harness.Args{"action": "type", "text": text})
	agent.Must(t, "desktop_action", harness.Args{"action": "click", "x": save.X, "y": save.Y})
	equal(t, "the blue lamp's place", agent.Spot(t, 0x0000fe), lamp)
	harness.Eventually(t, "the page to post what was typed", func() bool { return site.Posted(t) == text })

	agent.Must(t, "files_write", harness.Args{"path": "notes/kept.txt", "text": text})
	r.Must(t, "restart")
	var read struct{ Text string }
	agent.Must(t, "files_read", harness.Args{"path": "notes/kept.txt"}).Decode(t, &read)
	equal(t, "the file after a restart", read.Text, text)
}

func (r *rig) configure(t *testing.T) {
	before := r.container(t).ID
	r.root(t, "touch /opt/kept")
	r.Must(t, "configure", "--screen", "1024x600", "--timezone", "Asia/Calcutta", "--locale", "de_DE", "--cpus", "1.5", "--memory", "1g")
	equal(t, "the date", r.Sh(t, "date -d @0 '+%A %H:%M'"), "Donnerstag 05:30")
	equal(t, "the screen", r.Agent(t).Must(t, "desktop_screenshot", nil).Picture(t).Bounds().Size().String(), "(1024,600)")
	r.limitsAre(t, 1.5, 1<<30)

	contains(t, "the refusal", r.Refused(t, "not_running", "configure", "--locale", "xx_YY").Message, "no locale xx_YY", "--locale")
	r.Must(t, "configure", "--screen", "1280x800", "--timezone", "UTC", "--locale", "C", "--memory", "6g")
	r.Must(t, "start")
	r.limitsAre(t, 1.5, 6<<30)
	r.Must(t, "restart")
	r.limitsAre(t, 1.5, 6<<30)
	equal(t, "the container", r.container(t).ID, before)
	r.Sh(t, "test -e /opt/kept")
}

// limitsAre expects the limits in the guest's cgroup or, where doctor says that they cannot be enforced, a warning.
func (r *rig) limitsAre(t *testing.T, cpus float64, memory int64) {
	t.Helper()
	var status struct {
		Limits struct {
			CPUs                   float64
			MemoryBytes, Processes int64
		}
		Warnings []string
	}
	r.JSON(t, &status, "status")
	if r.checks["limits"].Result != "ok" {
		contains(t, "the warnings", strings.Join(status.Warnings, "\n"), "limit")
		return
	}
	equal(t, "the limits", fmt.Sprint(status.Limits), fmt.Sprintf("{%v %d 4096}", cpus, memory))
	equal(t, "the cgroup's memory", r.Sh(t, "cat /sys/fs/cgroup/memory.max 2>/dev/null || cat /sys/fs/cgroup/memory/memory.limit_in_bytes"), fmt.Sprint(memory))
}
