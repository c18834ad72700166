package workflow

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func sample() apitype.Plan {
	field := func(name string) *wire.Target { return &wire.Target{Source: "page", Role: "textbox", Name: name} }
	return apitype.Plan{
		Title: "Pay", Goal: "Pay an invoice", StartURL: "http://app.test/?q={{customer}}",
		Parameters: []wire.Parameter{{Name: "customer"}, {Name: "password"}, {Name: "note"}},
		Steps: []wire.TaughtStep{
			{Action: "type", Target: field("Customer"), Value: "{{customer}}"},
			{Action: "type", Target: field("Password"), Value: "{{password}}"},
			{Action: "type", Target: field("Note"), Value: "{{note}}"},
			{Action: "click", Target: &wire.Target{Source: "page", Role: "button", Name: "Pay", Row: "INV-1", Selector: "#row-1 button"}},
		},
	}
}

func TestAnEditIsShownInPlainWords(t *testing.T) {
	plan, err := apply(sample(), apitype.WorkflowEdit{
		Rename: map[string]string{"Customer": "Client name"}, Secrets: map[string]string{"password": "portal"}, RemoveSteps: []int{3},
		Parameterize: []apitype.Parameterize{{Step: 4, Name: "invoice"}}, Checks: []wire.Check{{Kind: "text_present", Text: "Paid {{invoice}}"}},
	}, nil)
	if err != nil || Validate(plan) != nil || Names(plan) != "client_name, invoice" || plan.Steps[2].Target.Selector != "" {
		t.Fatalf("got %+v, %v", plan, err)
	}
	want := []string{`Fill the "Customer" field with {{client_name}}`, `Fill the "Password" field with the secret "portal"`, `Click the "Pay" button in the row of {{invoice}}`}
	if got := Words(plan); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAChangeCannotHideBehindTheSameWords(t *testing.T) {
	after := sample()
	after.Steps[3].Target.Selector = "#delete"
	after.Steps = slices.Insert(after.Steps, 1, wire.TaughtStep{Action: "open", Value: "xterm"})
	want := []string{`Added step 2: Open the program "xterm"`, `Changed step 5: Click the "Pay" button in the row of "INV-1" (its details differ)`}
	if got := changes(sample(), after); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAValueStaysTextWhetherFixedOrGiven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SampledFrom([]string{"{{note}}", "a&b=c #d", "{", "{{", ""}).Draw(t, "start") + rapid.String().Draw(t, "rest")
		fixed, err := apply(sample(), apitype.WorkflowEdit{Fix: map[string]string{"customer": value}}, nil)
		if err != nil || Validate(fixed) != nil {
			t.Fatalf("fixing %q: %v, %v", value, err, Validate(fixed))
		}
		inputs := map[string]string{"customer": value, "note": "NOTE"}
		for _, filled := range []apitype.Plan{Fill(fixed, inputs), Fill(sample(), inputs)} {
			if filled.Steps[0].Value != value || strings.ContainsAny(strings.TrimPrefix(filled.StartURL, "http://app.test/?q="), "&=# /") {
				t.Fatalf("%q became %q and %q", value, filled.Steps[0].Value, filled.StartURL)
			}
		}
	})
}

func TestWrongEditsAndInputsAreRefused(t *testing.T) {
	for name, e := range map[string]apitype.WorkflowEdit{
		"no such parameter": {Rename: map[string]string{"x": "y"}}, "a name in use": {Rename: map[string]string{"note": "customer"}},
		"no such step": {RemoveSteps: []int{5}}, "an unknown blank": {Checks: []wire.Check{{Kind: "text_present", Text: "{{x}}"}}},
		"an unknown kind": {Checks: []wire.Check{{Kind: "magic", Text: "x"}}}, "a secret in an address": {Secrets: map[string]string{"customer": "k"}},
	} {
		plan, err := apply(sample(), e, nil)
		if err == nil {
			err = Validate(plan)
		}
		if !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, inputs := range []map[string]string{{"customer": "a", "password": "b"}, {"customer": "a", "password": "b", "note": "c", "x": "d"}, {"customer": "a", "Customer": "a", "password": "b", "note": "c"}} {
		if _, err := Inputs(sample(), inputs); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%v: got %v", inputs, err)
		}
	}
}
