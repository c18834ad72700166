package runtime

import (
	"regexp"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// CheckPackages refuses what is not a Debian package's name, with or without a version, so that no shell or apt reads more into it.
func CheckPackages(packages []string) error {
	if len(packages) > limits.Packages {
		return fault.New(fault.TooLarge, "%d packages are more than the limit of %d", len(packages), limits.Packages).
			Try("Build an image with them, and give it to --image.")
	}
	// A trailing hyphen would tell apt to remove the package.
	valid := regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]*[a-z0-9+](=[\w.+:~-]*[\w+~])?$`)
	for _, name := range packages {
		if !valid.MatchString(name) {
			return fault.New(fault.InvalidArgument, "%q is not the name of a Debian package", name).Try("Give a name such as imagemagick or libreoffice-calc.")
		}
	}
	return nil
}
