// Package skills holds the Agent Skills that ship with the product.
package skills

import _ "embed"

// Operator is skills/computer-mcp/SKILL.md, which tells an agent how to work a computer.
//
//go:embed computer-mcp/SKILL.md
var Operator string
