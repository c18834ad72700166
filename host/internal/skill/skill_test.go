package skill

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/uuid"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// valid holds a skill to the Agent Skills format. Some readers end the front matter at any three hyphens.
func valid(t rapid.TB, s apitype.SkillFiles) map[string]string {
	var front struct {
		Name, Description, License string
		Metadata                   map[string]string
	}
	parts := strings.SplitN(s.Files["SKILL.md"], "---", 3)
	decoder := yaml.NewDecoder(strings.NewReader(parts[1]))
	decoder.KnownFields(true)
	if err := decoder.Decode(&front); err != nil || parts[0] != "" {
		t.Fatalf("%v in %s", err, s.Files["SKILL.md"])
	}
	if front.Name != s.Name || len(s.Name) > 64 || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(s.Name) {
		t.Fatalf("the name is %q in the folder %q", front.Name, s.Name)
	}
	if length := utf8.RuneCountInString(front.Description); length < 1 || length > 1024 {
		t.Fatalf("the description has %d characters", length)
	}
	return front.Metadata
}

func TestTheOperatorSkillIsValid(t *testing.T) { valid(t, Operator()) }

func TestAnyWorkflowExportsAsAValidSkill(t *testing.T) {
	text := rapid.OneOf(rapid.StringN(1, 60, -1), rapid.StringMatching("[-a:#\"\\\\ \n\u007f\u0085\u009f]{1,20}"), rapid.Just(strings.Repeat("a long one ", 5)))
	rapid.Check(t, func(t *rapid.T) {
		w := apitype.Workflow{ID: uuid.NewString(), Revision: uuid.NewString()}
		w.Title, w.Goal = text.Draw(t, "title"), strings.Repeat(text.Draw(t, "goal"), 50)
		s := Of(w, "main")
		if pins := valid(t, s); pins["workflowId"] != w.ID || pins["revision"] != w.Revision {
			t.Fatalf("it is pinned to %v", pins)
		}
		if plan, err := ReadPlan([]byte(s.Files[PlanFile])); err != nil || plan.Title != w.Title || plan.Goal != w.Goal {
			t.Fatalf("it is read back as %+v, %v", plan, err)
		}
	})
}
