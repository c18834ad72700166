package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/text/language"
)

func setTimezone(name string) error {
	name = cmp.Or(name, "UTC")
	zone := filepath.Join("/usr/share/zoneinfo", name)
	if info, err := os.Stat(zone); (err != nil || info.IsDir()) && name != "UTC" {
		return fmt.Errorf("the image knows no timezone %q: give `computer-mcp configure --timezone` a name such as Europe/Berlin", name)
	}
	if err := os.Remove("/etc/localtime"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Symlink(zone, "/etc/localtime")
}

// ensureLocale returns the value of LANG. It compiles a locale at its first use, since all of them take 230 MB.
func ensureLocale(name string) (string, error) {
	source, modifier := localeSource(name)
	lang := source + ".UTF-8" + modifier
	compiled := "/usr/lib/locale/" + source + ".utf8" + modifier
	// LC_IDENTIFICATION is written last.
	if _, err := os.Stat(compiled + "/LC_IDENTIFICATION"); err == nil || source == "C" {
		return lang, nil
	}
	if out, err := exec.Command("localedef", "--no-archive", "-f", "UTF-8", "-i", source+modifier, lang).CombinedOutput(); err != nil {
		return "", fmt.Errorf("the image knows no locale %q: give `computer-mcp configure --locale` a name such as de_DE (%w: %s)", name, err, strings.TrimSpace(string(out)))
	}
	return lang, nil
}

// localeSource turns de, de-DE or de_DE.UTF-8 into the name of glibc's definition.
func localeSource(name string) (source, modifier string) {
	if at := strings.IndexByte(name, '@'); at >= 0 {
		name, modifier = name[:at], name[at:]
	}
	name, _, _ = strings.Cut(cmp.Or(name, "en_US"), ".")
	if name == "C" || name == "POSIX" {
		return "C", ""
	}
	tag, err := language.Raw.Parse(name)
	if err != nil {
		return name, modifier
	}
	base, _ := tag.Base()
	region, _ := tag.Region()
	return base.String() + "_" + region.String(), modifier
}
