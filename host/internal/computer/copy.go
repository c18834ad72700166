package computer

// Repository is the git repository that the computer is a copy of, or empty.
func (c *Computer) Repository() string { return "" }
