// Package teach tests that demonstrations become clean steps, and that those replay or stop, but never stray.
package teach
