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
	w, err := NewWriter(dst, r.id)
	for err == nil {
		var input []byte
		if input, err = r.Next(); err == nil {
			err = w.Append(input)
		}
	}
	if err != io.EOF && !errors.Is(err, ErrTruncated) {
		return Recovery{}, err
	}
	if r.zeroTail && r.frames == 0 && r.id.ConfigHash == 0 {
		return Recovery{}, cutInHeader(headerSize - 8) // the zeros began in it
	}
	return Recovery{r.frames, err == io.EOF, r.zeroTail}, w.Finish()
}
