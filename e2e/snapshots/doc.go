// Package snapshots tests snapshots, forks, backups and proofs.
package snapshots
