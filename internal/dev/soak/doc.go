// Package soak plays seeded rollback matches of three peers, in Go and in C, and holds every
// alarm and every verdict on their boxes to what is known to have happened. It has only tests.
//
// A match has guesses, stalls, reloads, a late join, writes on purpose, and one planted fault or none.
// Its links are calm until each peer has agreed with another after a write on purpose. Before
// that, one box cannot show whether such a write was meant, and its report says so.
package soak
