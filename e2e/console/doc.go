// Package console tests the owner console in a real Chromium.
package console
