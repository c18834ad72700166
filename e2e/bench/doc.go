// Package bench times the product through the interfaces that users call, beside its peers in the same run.
// Each benchmark takes its own samples and prints its own table, so run it with -benchtime=1x.
package bench
