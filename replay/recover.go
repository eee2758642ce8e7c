package replay

import (
	"errors"
	"io"
)

// A Recovery says what [Recover] kept.
type Recovery struct {
	Frames uint64

	// Verified is true if the source was a whole log after all. Otherwise no
	// checksum vouches for the frames.
	Verified bool

	// ZeroTail is true if zeros followed the last frame, which they may also
	// have overwritten the end of.
	ZeroTail bool
}

// Recover copies the whole frames of a cut-off log to a valid one. A corrupt
// source is an error, and what was written to dst is then to be thrown away.
func Recover(dst io.Writer, src io.Reader) (Recovery, error) {
	r, err := NewReader(src)
	if err != nil {
		return Recovery{}, err
	}
	w, err := newWriter(dst, r.version, r.id, r.start)
	if err != nil {
		return Recovery{}, err
	}
	err = copyFrames(w, r)
	verified := err == nil
	if !verified && !errors.Is(err, ErrTruncated) {
		return Recovery{}, err
	}
	// If even the header's last field is zero, then the zeros began inside the
	// header, and the identity cannot be trusted.
	if r.zeroTail && r.frames == 0 && r.id.ConfigHash == 0 {
		return Recovery{}, cutInHeader(headerSize - 8)
	}
	return Recovery{Frames: r.frames, Verified: verified, ZeroTail: r.zeroTail}, w.Finish()
}

// copyFrames returns nil only if r comes to a clean end.
func copyFrames(w *Writer, r *Reader) error {
	var passed []checksum
	r.onChecksum = func(c checksum) { passed = append(passed, c) }
	for {
		passed = passed[:0]
		input, err := r.Next()
		// The zeros of a power cut may have overwritten the end of a checksum that nothing follows.
		if err == nil || err == io.EOF {
			for _, c := range passed {
				w.appendChecksum(c) // An error sticks.
			}
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if err := w.Append(input); err != nil {
			return err
		}
	}
}
