// Package console holds the owner console. `make build` turns the TypeScript under src into the bundle embedded here.
package console

import (
	"embed"
	"io/fs"
)

//go:embed all:bundle
var bundle embed.FS

// Open returns a file of the bundle. A binary that was built without make has none.
func Open(name string) (fs.File, error) { return bundle.Open("bundle/" + name) }
