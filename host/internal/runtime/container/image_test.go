//go:build linux

package container

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/docker/docker/api/types/image"
	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func openFake(t *testing.T, host string) *driver {
	d, err := open(runtime.Engine{Kind: Docker, Host: host}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func TestOnlyTheImagesInputsChangeTheRecipe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := runtime.Spec{Packages: rapid.SliceOfN(rapid.StringMatching(`[a-z]{2,6}`), 0, 5).Draw(t, "packages")}
		same := runtime.Spec{
			ID: "other", Screen: wire.Size{Width: 800}, Locale: "de_DE.UTF-8", Resources: wire.Resources{CPUs: 1},
			Packages: rapid.Permutation(slices.Concat(spec.Packages, spec.Packages)).Draw(t, "shuffled"),
		}
		if recipeHash(spec) != recipeHash(same) {
			t.Fatal("settings or the packages' order changed the recipe")
		}
		for _, other := range []runtime.Spec{
			{Packages: append(same.Packages, "one-more")}, {Packages: spec.Packages, Base: "bootstrap"}, {Packages: spec.Packages, Image: defaultBase},
		} {
			if recipeHash(spec) == recipeHash(other) {
				t.Fatalf("%+v has the same recipe", other)
			}
		}
	})
}

func TestConcurrentBuildersBuildOnce(t *testing.T) {
	var builds atomic.Int32
	var built atomic.Bool
	host := serveEngine(t, func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) == "json" && !built.Load() {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, "{}")
	})
	const builders = 4
	waiting := make(lineChannel, builders)
	var all sync.WaitGroup
	for range builders {
		d := openFake(t, host)
		all.Go(func() {
			err := d.once(t.Context(), "image", waiting, func() error {
				if builds.Add(1) == 1 {
					for range builders - 1 {
						<-waiting
					}
				}
				built.Store(true)
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	if all.Wait(); builds.Load() != 1 {
		t.Errorf("built %d times", builds.Load())
	}
}

type lineChannel chan string

func (c lineChannel) Write(p []byte) (int, error) {
	c <- string(p)
	return len(p), nil
}

func TestOnlyOldAgentLayersArePruned(t *testing.T) {
	old, removed := time.Now().Add(-25*time.Hour).Unix(), make(chan string, 9)
	d := openFake(t, serveEngine(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			removed <- path.Base(r.URL.Path) + r.URL.Query().Get("force")
		}
		_ = json.NewEncoder(w).Encode([]image.Summary{
			{Created: old, RepoTags: []string{repository + ":agent-old"}},
			{Created: old, RepoTags: []string{repository + ":agent-wanted"}},
			{Created: old, RepoTags: []string{repository + ":agent-tagged", "mine:1"}},
			{Created: old, RepoTags: []string{repository + ":desktop-old"}},
			{Created: time.Now().Unix(), RepoTags: []string{repository + ":agent-recent"}},
		})
	}))
	d.pruneAgents(t.Context(), repository+":agent-wanted")
	if len(removed) != 1 || <-removed != "computer-mcp:agent-old" {
		t.Error("want the one old layer removed, without force")
	}
}

func TestAMissingBaseIsAnErrorAndASilentRegistryIsNot(t *testing.T) {
	for complaint, wantFallback := range map[string]bool{"manifest unknown": false, "dial tcp: lookup registry.invalid: no such host": true} {
		d := openFake(t, serveEngine(t, func(w http.ResponseWriter, r *http.Request) {
			if path.Base(r.URL.Path) == "json" {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprintf(w, `{"status":"Pulling"}{"error":%q}`, complaint)
		}))
		var progress bytes.Buffer
		has, err := d.obtain(t.Context(), "registry.invalid/debian:typo", true, &progress)
		if fellBack := strings.Contains(progress.String(), "mmdebstrap"); has || fellBack != wantFallback || fault.Is(err, fault.NotFound) == wantFallback {
			t.Errorf("%s: has %v, %v, %q", complaint, has, err, &progress)
		}
	}
}

func TestProgressCountsPackages(t *testing.T) {
	var out bytes.Buffer
	progress := &aptProgress{out: &out}
	log := "Get:1 InRelease\n0 upgraded, 300 newly installed, 0 to remove\n" + strings.Repeat("Get:2 a\n", 300) + strings.Repeat("Unpacking a\nnoise\n", 300)
	for chunk := range slices.Chunk([]byte(log), 7) {
		_, _ = io.Copy(progress, bytes.NewReader(chunk))
	}
	if text := out.String(); strings.Count(text, "\n") > 20 || !strings.Contains(text, "300 of 300 packages downloaded") || !strings.HasSuffix(text, "300 of 300 packages unpacked\n") {
		t.Errorf("got:\n%s", text)
	}
}
