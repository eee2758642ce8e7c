// Package cheader tests include/laige.h against the Go packages that it mirrors.
// It has only tests.
package cheader
