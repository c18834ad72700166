package limits

import "time"

const (
	// FirstConsolePort is the first of the host's ports that a console may listen on.
	FirstConsolePort = 17670
	// LastConsolePort is the last of them. No computer reaches any of these ports on the host.
	LastConsolePort = 17769
	// AllowedHosts is how many hosts one computer may be allowed.
	AllowedHosts = 1000
	// HostPorts is how many of the host's ports one computer may be given.
	HostPorts = 100
	// CACerts is how many added certificates one computer may trust.
	CACerts = 32
	// CACertFileBytes is the largest file of certificates.
	CACertFileBytes = 512 << 10
	// Connections is how many connections one computer may have open through the host, and how many UDP flows besides.
	Connections = 512
	// NetworkNames is how many names keep their address in one computer. The one unused longest gives way.
	NetworkNames = 8192
	// Connect is how long the host tries to find and reach a destination.
	Connect = 30 * time.Second
	// DatagramIdle is how long a silent UDP flow is kept.
	DatagramIdle = 60 * time.Second
	// NetworkRepeat is the time within which equal connections or refusals share one row of Activity.
	NetworkRepeat = 10 * time.Second
	// NewDestinationBurst is how many different hosts and ports a computer may look up or connect to at once.
	NewDestinationBurst = 1000
	// NewDestinationsPerSecond is how fast it may go on after that. Further ones wait, so that each can be logged.
	NewDestinationsPerSecond = 10
	// RefusalBurst is how many different refusals of one computer are listed at once.
	RefusalBurst = 100
	// RefusalsPerSecond is how many are listed after that. The rest are counted in one row.
	RefusalsPerSecond = 1
	// RecentRefusals is how many refused destinations the console offers to admit.
	RecentRefusals = 50
)
