package apitype

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Default stands in for a computer's name: it means the one chosen by `use`, or the only one.
const Default = "-"

// The states of a computer.
const (
	Stopped  = "stopped"
	Starting = "starting"
	Running  = "running"
	// Unknown means that the computer's engine does not answer.
	Unknown = "unknown"
)

// Config is what the owner chose for a computer.
type Config struct {
	Network     string        `json:"network" enum:"offline,internet,lan,host"`
	AllowHosts  []string      `json:"allowHosts"`
	HostPorts   []uint16      `json:"hostPorts"`
	CACerts     []Certificate `json:"caCerts"`
	Consent     string        `json:"consent" enum:"auto,always,never"`
	Screen      wire.Size     `json:"screen"`
	Timezone    string        `json:"timezone"`
	Locale      string        `json:"locale"`
	Apt         []string      `json:"apt"`
	Image       string        `json:"image,omitempty"`
	CPUs        float64       `json:"cpus"`
	MemoryBytes int64         `json:"memoryBytes"`
	Display     *wire.Display `json:"display,omitempty" doc:"Set if the computer is the owner's own desktop"`
}

// Change names parts of a Config in the forms that people type. What it leaves out stays as it is.
type Change struct {
	Network         *string  `json:"network,omitempty"`
	AllowHost       []string `json:"allowHost,omitempty" doc:"Hosts to admit: a name, *.name, an address or a URL, with or without a port"`
	RemoveAllowHost []string `json:"removeAllowHost,omitempty"`
	HostPort        []string `json:"hostPort,omitempty" doc:"Ports of the host's localhost to make the computer's too"`
	RemoveHostPort  []string `json:"removeHostPort,omitempty"`
	CACert          [][]byte `json:"caCert,omitempty" doc:"Files of certificates to trust, PEM or DER"`
	RemoveCACert    []string `json:"removeCaCert,omitempty" doc:"Names or SHA-256 fingerprints"`
	Consent         *string  `json:"consent,omitempty"`
	Screen          *string  `json:"screen,omitempty" example:"1280x800"`
	Timezone        *string  `json:"timezone,omitempty" example:"Europe/Berlin"`
	Locale          *string  `json:"locale,omitempty" example:"de_DE.UTF-8"`
	Apt             []string `json:"apt,omitempty" doc:"Debian packages to add"`
	RemoveApt       []string `json:"removeApt,omitempty" doc:"Added packages to drop"`
	Image           *string  `json:"image,omitempty" doc:"An image to use in place of the built one"`
	CPUs            *float64 `json:"cpus,omitempty"`
	Memory          *string  `json:"memory,omitempty" example:"4g"`
	Runtime         string   `json:"runtime,omitempty" doc:"container, or display for the owner's own desktop; fixed when a computer is created"`
	Display         *string  `json:"display,omitempty" example:":0"`
	Tools           []string `json:"tools,omitempty" doc:"Groups to turn on for the owner's own desktop: terminal, files, browser"`
	RemoveTools     []string `json:"removeTools,omitempty"`
	Guard           []string `json:"guard,omitempty" doc:"Windows there that get no keys or clicks: a class, a program or title:TEXT"`
	Unguard         []string `json:"unguard,omitempty"`
	Block           []string `json:"block,omitempty" doc:"Windows there that stop all input while they have the keyboard"`
	Unblock         []string `json:"unblock,omitempty"`
	Context         string   `json:"context,omitempty" doc:"The Docker context, which is fixed when a computer is created"`
}

// Shell is what a request brings from the user's shell, since the daemon has no environment of its own.
type Shell struct {
	Env map[string]string `json:"env,omitempty" doc:"Variables that choose the engine and the base image"`
}

// NewComputer asks for a computer.
type NewComputer struct {
	Name string `json:"name"`
	Change
	Shell
}

// Reconfigure asks to change a computer.
type Reconfigure struct {
	Change
	Shell
	ReplaceImage bool `json:"replaceImage,omitempty" doc:"Agree to lose changes outside the home folder if the image differs"`
}

// Computer is a computer's settings and present state.
type Computer struct {
	ComputerID  string    `json:"computerId"`
	WorkspaceID string    `json:"workspaceId"`
	Name        string    `json:"name"`
	State       string    `json:"state" enum:"stopped,starting,running,unknown"`
	Progress    string    `json:"progress,omitempty" doc:"The latest line of a slow start"`
	Default     bool      `json:"default" doc:"Whether commands use it when no name is given"`
	ConsoleURL  string    `json:"consoleUrl"`
	Engine      string    `json:"engine"`
	CreatedAt   time.Time `json:"createdAt"`
	Config
	Copy       *Copy           `json:"copy,omitempty" doc:"Set for the copy of a git worktree"`
	Limits     *wire.Resources `json:"limits,omitempty" doc:"Read back from the running guest's cgroup; zero means not enforced"`
	Lease      Lease           `json:"lease"`
	Permission Consent         `json:"permission"`
	Warnings   []string        `json:"warnings"`
}

// Lease says who has control of a computer.
type Lease struct {
	Held         bool      `json:"held"`
	Holder       string    `json:"holder,omitempty" doc:"The connection's label, or owner"`
	Owner        bool      `json:"owner,omitempty"`
	ConnectionID string    `json:"connectionId,omitempty"`
	ExpiresAt    time.Time `json:"expiresAt,omitzero" doc:"Absent while a call runs or the owner has taken over"`
}

// Progress is one line of a slow operation's answer, for a client that accepts application/x-ndjson.
// The last line has a result or an error.
type Progress[Result any] struct {
	Output string  `json:"output,omitempty"`
	Result *Result `json:"result,omitempty"`
	Error  *Error  `json:"error,omitempty"`
}
