package container

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"

	"github.com/docker/docker/client"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// The kinds of engine. Embedded is also the context name that asks for it.
const (
	Embedded = "embedded"
	Docker   = "docker"
)

const defaultContext = "default"

// Choose finds the engine for a new computer: the named context, else DOCKER_HOST, else Docker's current context,
// and on Linux, where that does not answer, the embedded Podman.
func Choose(ctx context.Context, contextName string, caller runtime.Caller) (runtime.Engine, error) {
	return choose(ctx, contextName, caller, client.DefaultDockerHost)
}

func choose(ctx context.Context, contextName string, caller runtime.Caller, defaultHost string) (runtime.Engine, error) {
	if contextName == Embedded {
		return chooseEmbedded(caller)
	}
	if contextName == "" && caller.Env["DOCKER_HOST"] != "" {
		contextName = defaultContext
	}
	contextName = cmp.Or(contextName, caller.Env["DOCKER_CONTEXT"])
	engine, err := readContext(cmp.Or(contextName, currentContext(caller)), caller, defaultHost)
	if err == nil {
		err = ping(ctx, engine, caller)
	}
	if err != nil && contextName == "" && goruntime.GOOS == "linux" {
		return chooseEmbedded(caller)
	}
	return engine, err
}

func chooseEmbedded(caller runtime.Caller) (runtime.Engine, error) {
	if goruntime.GOOS != "linux" {
		return runtime.Engine{}, fault.New(fault.Unavailable, "the embedded engine runs only on Linux").Try("Start Docker Desktop, and leave out --context.")
	}
	_, err := findPodman(caller)
	return runtime.Engine{Kind: Embedded}, err
}

func ping(ctx context.Context, engine runtime.Engine, caller runtime.Caller) error {
	d, err := open(engine, Options{Caller: caller})
	if err != nil {
		return err
	}
	defer d.Close()
	return d.ping(ctx)
}

func homeDir(caller runtime.Caller) string {
	own, _ := os.UserHomeDir()
	return cmp.Or(caller.Env["HOME"], caller.Env["USERPROFILE"], own)
}

func dockerDir(caller runtime.Caller) string {
	return cmp.Or(caller.Env["DOCKER_CONFIG"], filepath.Join(homeDir(caller), ".docker"))
}

func currentContext(caller runtime.Caller) string {
	var config struct{ CurrentContext string }
	// Docker too goes on with its defaults when the file is missing or broken.
	_ = readJSON(filepath.Join(dockerDir(caller), "config.json"), &config)
	return cmp.Or(config.CurrentContext, defaultContext)
}

// readContext reads Docker's context store, where a context's folder is named by the hash of its name.
func readContext(name string, caller runtime.Caller, defaultHost string) (runtime.Engine, error) {
	if name == defaultContext {
		engine := runtime.Engine{Kind: Docker, Host: cmp.Or(caller.Env["DOCKER_HOST"], defaultHost)}
		if caller.Env["DOCKER_TLS_VERIFY"] != "" {
			engine.CertDir = cmp.Or(caller.Env["DOCKER_CERT_PATH"], dockerDir(caller))
		}
		return engine, nil
	}
	store, id := filepath.Join(dockerDir(caller), "contexts"), fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	var meta struct {
		Endpoints struct{ Docker struct{ Host string } }
	}
	err := readJSON(filepath.Join(store, "meta", id, "meta.json"), &meta)
	if errors.Is(err, fs.ErrNotExist) {
		return runtime.Engine{}, fault.New(fault.NotFound, "there is no Docker context named %q", name).
			Try("Pick one from `docker context ls`, or give `--context embedded` for Podman.")
	}
	if err != nil {
		return runtime.Engine{}, fault.New(fault.InvalidArgument, "the Docker context %q cannot be read: %v", name, err).Try("Make it again with `docker context create`.")
	}
	engine := runtime.Engine{Kind: Docker, Context: name, Host: meta.Endpoints.Docker.Host}
	if certs := filepath.Join(store, "tls", id, "docker"); exists(certs) {
		engine.CertDir = certs
	}
	return engine, nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
