// Package screen tests the live view, the owner's control and recordings, in a real Chromium.
package screen
