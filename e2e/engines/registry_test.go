package engines_test

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"testing"
)

// serveImage is a registry on loopback whose one image, tagged "tiny", holds a single empty file.
func serveImage(t *testing.T) (address string) {
	blobs := map[string][]byte{"v2": []byte("{}")}
	add := func(mediaType string, data []byte) (descriptor, digest string) {
		digest = fmt.Sprintf("sha256:%x", sha256.Sum256(data))
		blobs[digest] = data
		return fmt.Sprintf(`{"mediaType":%q,"size":%d,"digest":%q}`, mediaType, len(data), digest), digest
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	_, _ = archive.WriteHeader(&tar.Header{Name: rand.Text(), Mode: 0o644}), archive.Close()
	layer, digest := add("application/vnd.oci.image.layer.v1.tar", files.Bytes())
	config, _ := add("application/vnd.oci.image.config.v1+json",
		fmt.Appendf(nil, `{"architecture":%q,"os":"linux","config":{},"rootfs":{"type":"layers","diff_ids":[%q]}}`, runtime.GOARCH, digest))
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	blobs["tiny"] = fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType, config, layer)
	add(manifestType, blobs["tiny"])

	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, found := blobs[path.Base(r.URL.Path)]
		if !found {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"errors":[{"code":"MANIFEST_UNKNOWN","message":"manifest unknown"}]}`)
			return
		}
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(data)))
		_, _ = w.Write(data)
	}))
	t.Cleanup(registry.Close)
	return registry.Listener.Addr().String()
}

func (r *rig) pulledImage(t *testing.T) {
	address := serveImage(t)
	image := address + "/test:tiny"
	// Docker takes plain HTTP on loopback by itself.
	conf := filepath.Join(t.TempDir(), "registries.conf")
	if err := os.WriteFile(conf, fmt.Appendf(nil, "[[registry]]\nlocation = %q\ninsecure = true\n", address), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.engine.Request(http.MethodDelete, "/images/"+image, nil) })
	catalog := r.catalog(t, "CONTAINERS_REGISTRIES_CONF="+conf, "COMPUTER_MCP_BASE_IMAGE="+address+"/test:typo")

	out := r.init(t, catalog, "tiny", "--image", image).Run("start")
	equal(t, "the exit status", out.Status, 1)
	contains(t, "the start's output", out.Stderr, "Pulling "+image, "the image has no Xvfb")
	contains(t, "the refusal of a base", r.init(t, catalog, "typo").Refused(t, "not_found", "start").Message, "test:typo", "manifest unknown")
}
