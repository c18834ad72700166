package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

type step struct {
	Text string `json:"text" doc:"Typed"`
}

type sample struct {
	Action  string   `json:"action" enum:"click,type" doc:"What"`
	X       *int     `json:"x,omitempty" min:"0" max:"9"`
	Region  []int    `json:"region,omitempty" min:"4" max:"4"`
	Text    string   `json:"text,omitempty"`
	Args    []string `json:"args,omitempty"`
	Path    string   `json:"path,omitempty" log:"keep"`
	URL     string   `json:"url,omitempty" log:"url"`
	Command string   `json:"command,omitempty" log:"program"`
	Key     string   `json:"key,omitempty" log:"key"`
	Steps   []step   `json:"steps,omitempty" doc:"-"`
}

var described = Of(reflect.TypeFor[sample]())

func TestSchemaKeepsOrderAndSingleTypes(t *testing.T) {
	text, _ := json.Marshal(described)
	for _, want := range []string{
		`{"type":"object","properties":{"action":{"type":"string","description":"What","enum":["click","type"]},"x":{"type":"integer","minimum":0,"maximum":9},`,
		`"region":{"type":"array","minItems":4,"maxItems":4,"items":{"type":"integer"}}`,
		`"items":{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}}},"required":["action"]}`,
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%s\nlacks %s", text, want)
		}
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       "action is required Give one of: click, type.",
		`[1]`:                                    "not a JSON object",
		`{"action":"tap"}`:                       `action cannot be "tap"`,
		`{"action":"click","x":"3"}`:             `x cannot be "3" Give a whole number of 0 to 9.`,
		`{"action":"click","x":1.5}`:             "x cannot be 1.5",
		`{"action":"click","x":10}`:              "x cannot be 10",
		`{"action":"click","X":1}`:               `no argument "X" The arguments are: action, x,`,
		`{"action":"click","region":[1]}`:        "an array of 4 items, each a whole number",
		`{"action":"click","args":[null]}`:       "args[0] cannot be null",
		`{"action":"click","steps":[{"txt":1}]}`: `no argument "steps[0].txt"`,
	} {
		_, err := described.Decode([]byte(text), new(sample))
		if !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error()+" "+fault.From(err).Hint, want) {
			t.Errorf("%s: got %+v, want %q", text, err, want)
		}
	}
	var got sample
	if _, err := described.Decode([]byte(`{"action":"click","x":3.0,"text":null}`), &got); err != nil || *got.X != 3 {
		t.Errorf("3.0 and null: got %+v, %v", got, err)
	}
}

func summary(t rapid.TB, s sample) string {
	text, _ := json.Marshal(s)
	values, err := described.Decode(text, new(sample))
	if err != nil {
		t.Fatal(err)
	}
	return string(described.Summary(values))
}

func TestSummaryKeepsWhatIsAllowed(t *testing.T) {
	got := summary(t, sample{Action: "type", Text: "héllo", Path: "a.txt", URL: "localhost:3000/a?b", Command: "/usr/bin/git push", Key: "ctrl+s", Args: []string{"a", "b"}})
	if want := `{"action":"type","args":2,"command":"git","key":"ctrl+s","path":"a.txt","textLength":5,"url":"localhost:3000/a"}`; got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func TestSummaryHoldsNoTypedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Zq[a-zA-Z0-9]{4,12}`).Draw(t, "secret")
		fill := func(name string, forms ...string) string {
			return strings.ReplaceAll(rapid.SampledFrom(forms).Draw(t, name), "$", secret)
		}
		got := summary(t, sample{
			Action: "type", Text: secret, Args: []string{secret}, Steps: []step{{secret}},
			URL:     fill("url", "https://u:$@a.test/", "https://a.test/?q=$", "https://a.test/#$", "a.test/p?$", "data:text/html,$", "javascript:go('$')", "u:$@a.test/", "data:1/$"),
			Command: fill("command", "echo $", "KEY=$ run", "'$'", "cat>$"),
			Key:     fill("key", "$", "shift+$", "$ enter"),
		})
		if strings.Contains(got, secret) {
			t.Fatal(got)
		}
	})
}
