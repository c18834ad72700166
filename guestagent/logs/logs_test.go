package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func write(t interface{ Fatal(...any) }, d Dir, channel, text string) {
	w, err := d.Open(channel)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	_, _ = w.Write([]byte(text))
}

func TestLastLines(t *testing.T) {
	for _, c := range []struct {
		text  string
		lines int
		want  string
		cut   bool
	}{
		{"a\nb\nc\n", 2, "b\nc\n", false},
		{"a\nb\nc", 2, "b\nc", false},
		{"a\nb\n", 9, "a\nb\n", false},
		{"\n\n", 1, "\n", false},
		{"", 1, "", false},
		{strings.Repeat("long\n", 9000) + "end\n", 1, "end\n", false},
		{strings.Repeat("测", 9000), 1, strings.Repeat("测", limits.TextBytes/3), true},
	} {
		d := Dir(t.TempDir())
		write(t, d, "app", c.text)
		page, err := d.Read("app", c.lines, "", true)
		if err != nil || page.Text != c.want || page.Truncated != c.cut || page.Cursor != fmt.Sprint(len(c.text)) {
			t.Errorf("%.20q: got %.60q, truncated %v, cursor %s, %v", c.text, page.Text, page.Truncated, page.Cursor, err)
		}
	}
}

func TestCursorsReadEveryCharacterOnce(t *testing.T) {
	d := Dir(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		_ = os.Remove(d.Path("app"))
		text := strings.Repeat(rapid.StringOf(rapid.SampledFrom([]rune("a\n测😀\x1b"))).Draw(t, "text"), rapid.IntRange(1, 1500).Draw(t, "times"))
		lines, split := rapid.SampledFrom([]int{0, 500}).Draw(t, "lines"), rapid.IntRange(0, len(text)).Draw(t, "split")
		got, cursor := "", "0"
		for _, part := range []string{text[:split], text[split:]} {
			write(t, d, "app", part)
			for more := true; more; {
				page, err := d.Read("app", lines, cursor, false)
				if err != nil || !utf8.ValidString(page.Text) || len(page.Text) > limits.TextBytes || page.DroppedBytes != 0 {
					t.Fatalf("bad page %+v, %v", page, err)
				}
				got, cursor, more = got+page.Text, page.Cursor, page.More
			}
		}
		if got != text {
			t.Fatalf("read %d bytes of %d", len(got), len(text))
		}
	})
}

func TestAFloodKeepsOnlyItsEndOnDisk(t *testing.T) {
	d := Dir(t.TempDir())
	write(t, d, "app", strings.Repeat("0123456789abcde\n", 4*limits.LogBytes/16))
	var stat syscall.Stat_t
	if err := syscall.Stat(d.Path("app"), &stat); err != nil || stat.Blocks*512 > limits.LogBytes+2*slack {
		t.Errorf("the log takes %d bytes (%v)", stat.Blocks*512, err)
	}
	page, err := d.Read("app", 1, "0", true)
	if err != nil || page.Text != "0123456789abcde\n" || page.DroppedBytes != 3*limits.LogBytes || !page.More {
		t.Errorf("got %+v, %v", page, err)
	}
}

func TestOnlyChannelsCanBeRead(t *testing.T) {
	outside := t.TempDir()
	d := Dir(filepath.Join(outside, "logs"))
	write(t, Dir(outside), "secret", "canary")
	write(t, d, "editor", "hello")
	if os.Symlink("../secret.log", d.Path("link")) != nil || syscall.Mkfifo(d.Path("pipe"), 0o600) != nil {
		t.Fatal("cannot set up")
	}
	for _, channel := range []string{"nosuch", "../secret", "link", "pipe"} {
		if _, err := d.Read(channel, 0, "", true); !fault.Is(err, fault.NotFound) || !strings.Contains(fault.From(err).Hint, "desktop, browser, network, editor.") {
			t.Errorf("%s: got %+v", channel, err)
		}
	}
	if _, err := d.Open("link"); err == nil {
		t.Error("a writer followed a link")
	}
	if _, err := d.Read("editor", 0, "soon", true); !fault.Is(err, fault.InvalidArgument) {
		t.Errorf("a bad cursor gave %v", err)
	}
	if page, err := d.Read(Browser, 0, "", true); err != nil || page.Text != "" {
		t.Errorf("the unused browser channel gave %+v, %v", page, err)
	}
}

func TestApplicationChannelsAreBoundedInNumber(t *testing.T) {
	d := Dir(t.TempDir())
	write(t, d, Browser, "kept")
	for i := range limits.LogChannels + 5 {
		write(t, d, fmt.Sprint("app", i), "x")
	}
	if channels := d.List(); len(channels) != limits.LogChannels+3 || channels[1].Bytes != 4 {
		t.Errorf("got %v", channels)
	}
}
