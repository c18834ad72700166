// Package browser tests the browser's tools in a real computer. The finer points of outlines and actions are
// tested against Chromium in guestagent/browser.
package browser
