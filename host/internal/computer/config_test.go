package computer

import (
	"slices"
	"testing"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	got, err := apply(defaultConfig(), apitype.Change{Screen: new(" 1920 X 1080"), Locale: new("pt-br"), Memory: new("2Gi"), Apt: []string{"jq, vim", "jq"}})
	if err != nil || got.Screen != (wire.Size{Width: 1920, Height: 1080}) || got.Locale != "pt_BR.UTF-8" || got.MemoryBytes != 2<<30 || !slices.Equal(got.Apt, []string{"jq", "vim"}) {
		t.Fatalf("got %+v, %v", got, err)
	}
	after, err := apply(got, apitype.Change{Apt: []string{"bc"}, RemoveApt: []string{"vim"}})
	if err != nil || !slices.Equal(after.Apt, []string{"bc", "jq"}) || after.Screen != got.Screen || !slices.Equal(got.Apt, []string{"jq", "vim"}) {
		t.Fatalf("got %+v, %v", after, err)
	}
}

func TestWrongSettingsSayWhatToGive(t *testing.T) {
	for name, change := range map[string]apitype.Change{
		"no height": {Screen: new("1280")}, "tiny": {Screen: new("10x10")}, "huge": {Screen: new("99999x800")},
		"zone": {Timezone: new("Mars/Base")}, "path as zone": {Timezone: new("../../etc/passwd")}, "locale": {Locale: new("de_DE; rm")},
		"no unit": {Memory: new("4")}, "no cpu": {CPUs: new(0.0)}, "option as package": {Apt: []string{"--purge"}}, "command as package": {Apt: []string{"jq;id"}},
		"image": {Image: new("a\nRUN x")}, "consent": {Consent: new("maybe")}, "runtime": {Runtime: "vm"},
	} {
		if _, err := apply(defaultConfig(), change); !fault.Is(err, fault.InvalidArgument) || fault.From(err).Hint == "" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
