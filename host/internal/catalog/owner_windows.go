package catalog

import "os"

func shortRoot() string { return os.TempDir() }

// On Windows the profile and the temporary folder are already the user's alone.
func checkOwner(string) error { return nil }
