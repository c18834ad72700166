// Package e2e tests the built binaries from outside, with real engines, desktops, browsers and MCP clients.
package e2e
