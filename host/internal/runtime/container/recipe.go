package container

import (
	"archive/tar"
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/docker"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
)

const (
	repository  = "localhost/computer-mcp"
	defaultBase = "docker.io/library/debian:" + suite + "-slim"
	suite       = "trixie"
	// bootstrapBase is the value of Spec.Base that asks no registry.
	bootstrapBase = "bootstrap"
)

// step is one folder of the recipe, built on a parent image.
type step struct {
	kind, parent string
	// what tells the user why there is a wait.
	what     string
	packages string
	files    []file
}

type file struct {
	name string
	mode int64
	data []byte
}

func newStep(kind, parent, what string) step {
	s := step{kind: kind, parent: parent, what: what}
	// The files are compiled in, so reading them cannot fail.
	_ = fs.WalkDir(docker.Recipe, kind, func(path string, entry fs.DirEntry, _ error) error {
		if data, _ := docker.Recipe.ReadFile(path); !entry.IsDir() {
			s.files = append(s.files, file{strings.TrimPrefix(path, kind+"/"), 0o644, data})
		}
		return nil
	})
	return s
}

// name holds a hash of all that goes into the step, so an image of that name needs no rebuild.
func (s step) name() string {
	inputs := []string{s.parent, s.packages}
	for _, f := range s.files {
		inputs = append(inputs, f.name, digest(f.data))
	}
	return repository + ":" + s.kind + "-" + digest(fmt.Appendf(nil, "%q", inputs))
}

// plan lists the steps from base up to, but without, the agent, and gives the name of the last image.
func plan(spec runtime.Spec, base string) (steps []step, last string) {
	last = base
	add := func(s step) { steps, last = append(steps, s), s.name() }
	if spec.Image == "" {
		add(newStep("desktop", last, "Installing the desktop; this takes a few minutes, once"))
	}
	if packages := slices.Compact(slices.Sorted(slices.Values(spec.Packages))); len(packages) > 0 {
		s := newStep("packages", last, "Installing "+strings.Join(packages, ", "))
		s.packages = strings.Join(packages, " ")
		add(s)
	}
	if spec.Image == "" {
		add(newStep("config", last, "Configuring the desktop"))
	}
	return steps, last
}

// firstImage is the image that the spec's steps build on.
func firstImage(spec runtime.Spec) string {
	if spec.Image == "" && spec.Base == bootstrapBase {
		return bootstrapImage
	}
	return cmp.Or(spec.Image, spec.Base, defaultBase)
}

// recipeHash identifies the image that a spec asks for. The agent is no part of it, since a start copies that in.
func recipeHash(spec runtime.Spec) string {
	_, last := plan(spec, firstImage(spec))
	return digest([]byte(last))
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:16] }

func archive(files []file) io.Reader {
	var buffer bytes.Buffer
	w := tar.NewWriter(&buffer)
	// Writes to memory cannot fail.
	for _, f := range files {
		_ = w.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.data)), ModTime: time.Now().Truncate(time.Second)})
		_, _ = w.Write(f.data)
	}
	_ = w.Close()
	return &buffer
}
