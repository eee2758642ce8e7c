// Package probe is what instrumented code calls. It records the values that one
// step of a game reads and writes, and saves them when the checker asks.
//
// No program links it as it stands here. Its source is laid over the user's module
// for one build, so it may import the standard library alone.
//
// A trace is a list of events, in varints:
//
//	event  an Event, a frame, a site, for Enter the calling frame, and a list of values
//	value  a list of leaves
//	leaf   a Kind, and its bits
//
// A list has its length first. A Name event is followed by a hash and the text that it stands for.
package probe

import "embed"

// Source holds the files that make up the package in an instrumented build.
//
//go:embed probe.go leaves.go writes.go
var Source embed.FS
