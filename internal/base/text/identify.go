package text

import "bytes"

// The first bytes of our own binary files.
const (
	LogMagic  = "LGRP"
	SaveMagic = "LGSV"
	BoxMagic  = "LGBX"
)

// Identify names a kind of file that is often given in place of another, with
// what to do about it. It returns "" for any other start of a file.
func Identify(head []byte) string {
	for _, kind := range []struct{ prefix, description string }{
		{"version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
		{"\x1f\x8b", "a gzip file; unpack it with gunzip"},
		{"PK\x03\x04", "a zip archive; unpack it"},
		{LogMagic, "a replay log"},
		{SaveMagic, "a save"},
		{BoxMagic, "a black box"},
	} {
		if bytes.HasPrefix(head, []byte(kind.prefix)) {
			return kind.description
		}
	}
	return ""
}
