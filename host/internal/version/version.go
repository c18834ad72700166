// Package version identifies this build, so that a newer one can replace a running daemon.
package version

import (
	"os"
	"sync"
	"time"

	"golang.org/x/mod/semver"
)

// Number is the product's version.
const Number = "0.1.0"

// Built is when the running binary was written, which orders builds of one version.
var Built = sync.OnceValue(func() time.Time {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC()
})

// NewerThan reports whether this build is strictly newer than the other.
func NewerThan(number string, built time.Time) bool {
	if order := semver.Compare("v"+Number, "v"+number); order != 0 {
		return order > 0
	}
	return Built().After(built)
}
