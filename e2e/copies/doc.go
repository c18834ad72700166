// Package copies tests `up` and `down`: computers that show a git worktree.
package copies
