package engines_test

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func (r *rig) refusingRegistry(t *testing.T) {
	var asked atomic.Bool
	registry := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	registry.Config.ConnState = func(net.Conn, http.ConnState) { asked.Store(true) }
	registry.Start()
	defer registry.Close()
	base := registry.Listener.Addr().String() + "/debian:trixie"

	catalog := r.catalog(t, "COMPUTER_MCP_BASE_IMAGE="+base)
	m := r.init(t, catalog, "fallback")
	out := m.Run("start")
	if out.Err() != nil || !asked.Load() {
		t.Fatalf("asked the registry: %v; %v", asked.Load(), out)
	}
	contains(t, "the progress", out.Stderr, "No registry answered for "+base, "mmdebstrap")
	contains(t, "the system", m.Sh(t, "cat /etc/os-release"), "trixie")

	// An image that the owner named has no stand-in.
	contains(t, "the refusal", r.init(t, catalog, "named", "--image", base).Refused(t, "not_found", "start").Message, base)
}

func (r *rig) newAgent(t *testing.T) {
	dir := t.TempDir()
	install := func(name, suffix string) string {
		binary, err := os.ReadFile(filepath.Join(filepath.Dir(harness.Binary), name))
		if binary = append(binary, suffix...); err != nil || os.WriteFile(filepath.Join(dir, name), binary, 0o755) != nil {
			t.Fatalf("could not install %s: %v", name, err)
		}
		return fmt.Sprintf("%x", sha256.Sum256(binary))
	}
	install("computer-mcp", "")
	// Bytes after a program's end change its hash and nothing else.
	first := install("computer-guestagent", rand.Text())
	var image string
	t.Cleanup(func() { _, _ = r.engine.Request(http.MethodDelete, "/images/"+image, nil) })
	catalog := r.catalog(t)
	// The daemon, once the copy has started it, takes the agent from the copy's folder.
	start := catalog.Command("list")
	start.Path = filepath.Join(dir, "computer-mcp")
	if err := harness.Finish(start).Err(); err != nil {
		t.Fatal(err)
	}
	m := r.init(t, catalog, "renewed")
	// Rootless Podman goes on to map the new image.
	built, _, _ := strings.Cut(m.Run("start").Stderr, "Mapping")
	equal(t, "the first start's progress", built, "Adding the agent\n")
	before := m.container(t)
	image = before.Image
	const hash = "sha256sum /usr/local/bin/computer-guestagent | cut -d' ' -f1"
	equal(t, "the agent", m.root(t, hash), first)

	second := install("computer-guestagent", rand.Text())
	equal(t, "the restart's progress", m.Run("restart").Stderr, "")
	equal(t, "the agent after a restart", m.root(t, hash), second)
	equal(t, "the container", m.container(t).ID, before.ID)

	if err := os.Remove(filepath.Join(dir, "computer-guestagent")); err != nil {
		t.Fatal(err)
	}
	contains(t, "the refusal", m.Refused(t, "unavailable", "restart").Message, "no computer-guestagent for linux/")
}

func (r *rig) ownImage(t *testing.T) {
	// The step before the agent's stands for an image that the owner built.
	image, _, _ := strings.Cut(r.checks["image"].Detail, " ")
	m := r.init(t, r.catalog(t), "own", "--image", image)
	m.Must(t, "start")
	m.Sh(t, whole)
}

func (r *rig) packages(t *testing.T) {
	r.Sh(t, "! command -v hello && echo kept >/workspace/kept")
	before := r.container(t).ID
	r.Refused(t, "invalid_argument", "configure", "--yes", "--apt", "hello;id")
	contains(t, "the refusal", r.Refused(t, "invalid_argument", "configure", "--yes", "--apt", "no-such-package").Message, "Unable to locate package no-such-package")
	r.Refused(t, "confirm_required", "configure", "--apt", "hello")
	equal(t, "the container after three refusals", r.container(t).ID, before)

	r.Must(t, "configure", "--yes", "--apt", "hello")
	equal(t, "the new program and the old file", r.Sh(t, "echo $(hello) $(cat /workspace/kept)"), "Hello, world! kept")
}
