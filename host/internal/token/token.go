// Package token makes credentials. Only their hashes are stored, and they are looked up by hash,
// so the time that a lookup takes says nothing about a token.
package token

import (
	"crypto/rand"
	"crypto/sha256"
)

// Hash is the stored form of a token.
type Hash [sha256.Size]byte

// New returns an unguessable token. The prefix says what it is, for people and secret scanners.
func New(prefix string) (string, Hash) {
	token := prefix + rand.Text()
	return token, HashOf(token)
}

// HashOf returns the stored form of a token.
func HashOf(token string) Hash { return sha256.Sum256([]byte(token)) }
