// Package shell tests commands, jobs, logs and files through MCP, the command line and the owner API.
// Each test has a computer of its own, so that the one that must outlast a minute runs beside the rest.
package shell
