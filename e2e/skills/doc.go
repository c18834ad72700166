// Package skills tests teaching as its owner meets it: review, runs, batches and export, in the console and the command line.
package skills
