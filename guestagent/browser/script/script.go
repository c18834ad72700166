// Package script holds the JavaScript that the browser package runs in every frame. The files are ES modules so
// that tsc can check them; they are joined here, with no build step, so their top-level names must differ.
package script

import (
	"embed"
	"regexp"
	"strings"
)

//go:embed *.js
var files embed.FS

// Agent returns the program for the isolated world, which the page can neither see nor change.
// It defines one global, computer, whose methods are those exported by agent.js.
// The channel is the name of the events by which it talks to Probe.
func Agent(channel string) string {
	return join("const channel = '"+channel+"';", "start(channel);",
		"nodes.js", "roles.js", "names.js", "beside.js", "shape.js", "layers.js", "lines.js", "rows.js", "walk.js",
		"rest.js", "target.js", "guard.js", "fields.js", "around.js", "follow.js", "secret.js", "deeds.js", "agent.js")
}

// Probe returns the small program for the page's own world. It reports what no other world can see:
// timers, click listeners and closed shadow roots.
func Probe(channel string) string {
	return join("const channel = '"+channel+"';", "probe(channel);", "probe.js")
}

func join(first, last string, names ...string) string {
	moduleSyntax := regexp.MustCompile(`(?ms)^import .*?;$|^export `)
	var b strings.Builder
	b.WriteString("(() => { 'use strict'; " + first + "\n")
	for _, name := range names {
		source, err := files.ReadFile(name)
		if err != nil {
			panic(err)
		}
		b.Write(moduleSyntax.ReplaceAll(source, nil))
	}
	b.WriteString(last + " })();")
	return b.String()
}
