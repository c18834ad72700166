// Package catalog knows where things are in the folder that holds one user's computers.
package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Variable names the catalog in the environment.
const Variable = "COMPUTER_MCP_HOME"

// Dir is the absolute path of a catalog.
type Dir string

// Find returns the catalog at path, or the user's own if path is empty. It creates nothing.
func Find(path string) (Dir, error) {
	if path == "" {
		path = os.Getenv(Variable)
	}
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fault.New(fault.InvalidArgument, "there is no home folder to keep computers in: %v", err).Try("Set %s to a folder.", Variable)
		}
		path = filepath.Join(home, ".computer-mcp")
	}
	path, err := filepath.Abs(path)
	return Dir(path), err
}

// Create makes the catalog and its socket folder, private to the user.
func (d Dir) Create() error {
	for _, dir := range []string{string(d), filepath.Dir(d.SocketDir()), d.SocketDir()} {
		if err := makePrivate(dir); err != nil {
			return fault.New(fault.Unavailable, "cannot use %s: %v", dir, err).Try("Set %s to a folder of your own that you can write.", Variable)
		}
	}
	return nil
}

// CheckSocket refuses a socket folder that is not the user's own, where another user could pose as the daemon.
func (d Dir) CheckSocket() error { return checkOwner(filepath.Dir(d.SocketDir())) }

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := checkOwner(dir); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// Path joins names to the catalog's path.
func (d Dir) Path(names ...string) string {
	return filepath.Join(string(d), filepath.Join(names...))
}

// Database is the SQLite file.
func (d Dir) Database() string { return d.Path("catalog.db") }

// Lock is the file that the daemon holds while it lives.
func (d Dir) Lock() string { return d.Path("daemon.lock") }

// Log is the daemon's output.
func (d Dir) Log() string { return d.Path("daemon.log") }

// Connections is the folder with one computer's connection files.
func (d Dir) Connections(computerID string) string { return d.Path("connections", computerID) }

// Media is the folder for one computer's saved screenshots and recordings, which goes when the computer does.
func (d Dir) Media(computerID string) string { return d.Path("media", computerID) }

// Display is the agent's own folder for a computer that is the owner's desktop, which goes when the computer does.
func (d Dir) Display(computerID string) string { return d.Path("displays", computerID) }

// Secrets is the file with one computer's secrets, which goes when the computer does and is in no copy of it.
func (d Dir) Secrets(computerID string) string { return d.Path("secrets", computerID+".json") }

// Socket is where the daemon listens.
func (d Dir) Socket() string { return filepath.Join(d.SocketDir(), "daemon.sock") }

// SocketDir is a private folder whose path is short enough for sockets, which allow about 100 bytes.
// It does not depend on the environment, because MCP clients start the bridge with their own.
func (d Dir) SocketDir() string {
	path := string(d)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if len(path) <= 60 {
		return filepath.Join(path, "run")
	}
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(shortRoot(), fmt.Sprintf("computer-mcp-%d", os.Getuid()), hex.EncodeToString(sum[:8]))
}
