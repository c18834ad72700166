//go:build unix

package catalog

import (
	"fmt"
	"os"
	"syscall"
)

func shortRoot() string { return "/tmp" }

func checkOwner(dir string) error {
	for _, stat := range []func(string) (os.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(dir)
		if err != nil {
			return err
		}
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); uid != os.Geteuid() {
			return fmt.Errorf("%s belongs to another user (uid %d)", dir, uid)
		}
	}
	return nil
}
