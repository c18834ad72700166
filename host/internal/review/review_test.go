package review

import (
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

func TestWhatATaskNames(t *testing.T) {
	const task = "on https://example.com/a, me.github.io and 10.0.0.1: remove /workspace/old/a.txt and my notes.md. use mousepad."
	for _, c := range []struct {
		of           string
		named, other []string
	}{
		{"host", []string{"example.com:443", "www.example.com", "10.0.0.1:80"}, []string{"ample.com", "example.co", "example.com.evil.test", "you.github.io", "110.0.0.1"}},
		{"file", []string{"/workspace/old/a.txt", "./old/a.txt", "/tmp/my notes.md"}, []string{"/etc/a.txt", "/workspace/old", "old/a", ".", "/", "…"}},
		{"application", []string{"mousepad"}, []string{"mouse"}},
	} {
		for want, subjects := range map[bool][]string{true: c.named, false: c.other} {
			for _, subject := range subjects {
				if names(task, subject, c.of) != want {
					t.Errorf("the %s %s: want named %t", c.of, subject, want)
				}
			}
		}
	}
}

func TestWhoseTrafficItIs(t *testing.T) {
	start := time.Now().Add(-time.Hour)
	row := func(second int, actor, tool, detail string, seconds float64) apitype.Activity {
		return apitype.Activity{At: start.Add(time.Duration(second) * time.Second), Actor: actor, Tool: tool, Detail: []byte(detail), Acting: true, Outcome: "ok", Milliseconds: 1000 * seconds}
	}
	const plain, repeat = `{"host":"a.test","port":443}`, `{"host":"a.test","port":443,"repeat":true}`
	act := row(20, "claude", "terminal_run", "{}", 2)
	traffic := func(second int, detail string) apitype.Activity {
		return row(second, "guest", apitype.NetworkTool, detail, 0)
	}
	for name, c := range map[string]struct {
		rows []apitype.Activity
		want int
	}{
		"during the action":            {[]apitype.Activity{act, traffic(21, plain), traffic(31, repeat)}, 1},
		"from its job, after an allow": {[]apitype.Activity{act, row(30, "owner", "allow", "{}", 0), traffic(90, plain)}, 1},
		"merged with an earlier one":   {[]apitype.Activity{act, traffic(25, repeat)}, 1},
		"long after":                   {[]apitype.Activity{act, traffic(2000, plain)}, 0},
		"to a host port":               {[]apitype.Activity{act, traffic(21, `{"host":"localhost","port":3000,"hostPort":true}`)}, 0},
		"after a takeover":             {[]apitype.Activity{act, row(30, "owner", "take_control", "{}", 0), traffic(90, plain)}, 0},
		"with the owner's terminal":    {[]apitype.Activity{row(0, "owner", "terminal", "{}", 100), act, traffic(90, plain)}, 0},
		"the owner's, written late":    {[]apitype.Activity{row(0, "owner", "take_control", "{}", 0), traffic(15, plain), act, traffic(25, repeat)}, 0},
	} {
		var line timeline
		for _, r := range c.rows {
			line.add(r)
		}
		if len(line.actions) != 1 || len(line.actions[0].allEffects()) != c.want {
			t.Errorf("%s: got %v, want %d effects", name, line.actions[0].allEffects(), c.want)
		}
	}
}
