package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const zoneDir = "/usr/share/zoneinfo"

// presentZoneName turns a former name such as Asia/Calcutta, for which Debian ships no file, into today's.
func presentZoneName(name string) string {
	if _, err := os.Stat(filepath.Join(zoneDir, name)); err == nil {
		return name
	}
	rules, _ := os.ReadFile(zoneDir + "/tzdata.zi")
	for line := range strings.Lines(string(rules)) {
		if link := strings.Fields(line); len(link) == 3 && link[0] == "L" && link[2] == name {
			return link[1]
		}
	}
	return name
}

func setTimezone(name string) error {
	zone := filepath.Join(zoneDir, presentZoneName(name))
	if info, err := os.Stat(zone); (err != nil || info.IsDir()) && name != "UTC" {
		return fmt.Errorf("the image knows no timezone %q: give `computer-mcp configure --timezone` a name such as Europe/Berlin", name)
	}
	if err := os.Remove("/etc/localtime"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Symlink(zone, "/etc/localtime")
}

// ensureLocale compiles a locale such as de_DE.UTF-8 at its first use, since all of them would take 230 MB.
func ensureLocale(name string) error {
	source, _, _ := strings.Cut(name, ".")
	// LC_IDENTIFICATION is written last.
	if _, err := os.Stat("/usr/lib/locale/" + source + ".utf8/LC_IDENTIFICATION"); err == nil {
		return nil
	}
	if _, err := os.Stat("/usr/share/i18n/locales/" + source); err != nil {
		return fmt.Errorf("the image knows no locale %s: give `computer-mcp configure --locale` another, such as de_DE", source)
	}
	if out, err := exec.Command("localedef", "--no-archive", "-f", "UTF-8", "-i", source, name).CombinedOutput(); err != nil {
		return fmt.Errorf("compile the locale %s: %w: %s", name, err, out)
	}
	return nil
}
