package limits

import "time"

const (
	// SelfCheckPart is how long one part of a computer has to answer computer_selfcheck before it counts as broken.
	SelfCheckPart = 6 * time.Second
	// SelfCheck is how long computer_selfcheck spends on the guest in all, restarts included.
	SelfCheck = 48 * time.Second
)
