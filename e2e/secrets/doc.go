// Package secrets tests stored secrets and the review of actions, through the built binaries.
package secrets
