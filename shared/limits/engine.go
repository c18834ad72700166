package limits

import "time"

const (
	// Packages is the most `--apt` packages that one computer may have.
	Packages = 200
	// SharedMemoryBytes is the size of a guest's /dev/shm. What is used of it counts towards the memory limit.
	SharedMemoryBytes = 2 << 30
	// RegistrySilence is how long a pull may go without progress before the registry counts as not answering.
	RegistrySilence = 45 * time.Second
	// EngineAnswer is how long an engine may take to say that it is there.
	EngineAnswer = 10 * time.Second
	// StaleAgentImage is the age at which an image with an older agent is deleted, unless a computer uses it.
	StaleAgentImage = 24 * time.Hour
)
