package limits

import "time"

const (
	// ManifestBytes is the largest computer.toml.
	ManifestBytes = 64 << 10
	// CopyPorts is how many ports one copy may have forwarded.
	CopyPorts = 32
	// CopyCommands is how many run commands one copy may have.
	CopyCommands = 16
	// CopyMounts is how many mounts one copy may need. Each submodule takes four.
	CopyMounts = 1000
	// TagLength is the longest tag of a copy or name of a mesh, in characters.
	TagLength = 24
	// MeshCopies is how many copies of one catalog may be in meshes.
	MeshCopies = 240
	// AppReady is how long `up` waits, after set-up, for one of the declared ports to answer.
	AppReady = 60 * time.Second
	// NextPort is how long it then waits for each further one, which may be a debugger's that nothing has opened.
	NextPort = 10 * time.Second
	// GitRefresh is how soon a copy sees a commit or a change of the index that was made on the host.
	GitRefresh = 200 * time.Millisecond
)
