// Package display tests the owner's own desktop as a computer. Each test makes an X server of its own, and uses no other.
package display
