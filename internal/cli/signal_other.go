//go:build !unix

package cli

import "os"

func reportBrokenPipes() {}

func hangUp() []os.Signal { return nil }
