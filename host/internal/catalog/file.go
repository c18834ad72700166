package catalog

import (
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// WriteFile stores a private file whole or not at all, making its folder if need be.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(path, data, 0o600); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Windows cannot sync a folder, and needs no such step.
	return dir.Close()
}
