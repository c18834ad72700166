// Command computer-mcp gives AI agents a Linux desktop that its owner can watch and take over.
package main

import (
	"os"

	"github.com/computer-mcp/computer-mcp/host/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
