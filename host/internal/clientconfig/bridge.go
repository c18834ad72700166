package clientconfig

import "github.com/computer-mcp/computer-mcp/host/apitype"

// Bridge is the entry that serves one connection. It names the connection's file and holds no token.
func Bridge(executable, computerName string, c apitype.Connection) Entry {
	if c.Fleet != nil {
		computerName = "fleet"
	}
	return Entry{Key: Key(computerName, c.ConnectionID), Command: executable, Args: []string{"mcp", "--connection", c.File}}
}
