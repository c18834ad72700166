// Package network tests what a computer can and cannot reach. It runs in a network namespace
// with no way out, where every address, public ones too, belongs to the tests' own listeners.
package network
