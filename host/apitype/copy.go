package apitype

// Copy is what makes a computer the copy of a git worktree.
type Copy struct {
	ID          string `json:"id" doc:"The worktree's path, followed by #run-TAG if it has a tag"`
	Worktree    string `json:"worktree"`
	Repository  string `json:"repository" doc:"The path of the main checkout, or of a bare repository"`
	Branch      string `json:"branch" doc:"As it is now; the start of a commit's id if none is checked out, and empty if the worktree is gone"`
	Tag         string `json:"tag,omitempty"`
	Mesh        string `json:"mesh,omitempty"`
	MeshAddress string `json:"meshAddress,omitempty" doc:"Where the others in its mesh reach it, besides by its name"`
	ReadOnly    bool   `json:"readOnly,omitempty" doc:"The desktop user cannot write the worktree"`
	Ports       []Port `json:"ports"`
}

// Port is a port of a copy, forwarded to the host's loopback.
type Port struct {
	Port     uint16 `json:"port"`
	HostPort uint16 `json:"hostPort"`
	URL      string `json:"url"`
}

// Up asks for a running copy of a worktree.
type Up struct {
	Dir  string  `json:"dir" doc:"The absolute path of the worktree, or of a folder in it"`
	Tag  string  `json:"tag,omitempty"`
	Mesh *string `json:"mesh,omitempty" doc:"The mesh to be in; empty leaves it, and absent changes nothing"`
	Name string  `json:"name,omitempty" doc:"For a new copy; by default the worktree's folder's"`
	Change
	Shell
	Yes    bool   `json:"yes,omitempty" doc:"Agree to all that computer.toml asks for, and to a change of image"`
	Agreed string `json:"agreed,omitempty" doc:"The message of a confirm_required error, to agree to just that"`
}

// UpResult is a copy that has come up.
type UpResult struct {
	ID string `json:"id" doc:"The copy's id"`
	Computer
}
