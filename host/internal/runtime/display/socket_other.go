//go:build !linux

package display

import "os"

func socketPair() (ours, theirs *os.File, err error) { return nil, nil, errNotLinux }
