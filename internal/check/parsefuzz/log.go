package parsefuzz

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"testing/iotest"

	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

var le = binary.LittleEndian

// These sizes, in bytes, are stated again here so that a mistake in package
// replay cannot hide itself.
const (
	headerSize = 40
	// A frame's header holds its tick in 8 bytes and its input's length in 4.
	frameHeaderSize = 12
	maxInputSize    = 1 << 20
	// The trailer holds the number of frames in 8 bytes and the checksum in 8.
	trailerSize = 16
)

// Log returns the replay_parse target for an in-memory parser.
func Log(parse func([]byte) (*replay.Log, error)) Target {
	return Target{
		Name: "replay_parse",
		Corpus: func() [][]byte {
			return [][]byte{
				encode(),
				encode(nil, nil, nil),
				encode([]byte{1}, nil, []byte("a longer frame of input"), make([]byte, 16)),
				encode(bytes.Repeat([]byte{0xa5}, 500), []byte("LGRP")),
			}
		},
		edges: logEdges,
		words: []string{
			"LGRP",
			// These lengths are at the limit, just over it, and far over it.
			"\x00\x00\x10\x00", "\x01\x00\x10\x00", "\xff\xff\xff\xff",
			// This is a whole frame, for tick 1 with no input.
			"\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00",
		},
		repair: repairChecksum,
		check:  func(data []byte) (bool, error) { return checkLog(parse, data) },
	}
}

// encode returns a valid log with a frame for each input.
func encode(inputs ...[]byte) []byte {
	// Writing to a buffer cannot fail, so the errors are ignored.
	var b bytes.Buffer
	w, _ := replay.NewWriter(&b, replay.Identity{
		Seed:       42,
		TickRate:   60,
		SchemaHash: 0xdddd09da84419311,
		ConfigHash: 0x35d132b01f3208d2,
	})
	for _, input := range inputs {
		w.Append(input)
	}
	w.Finish()
	return b.Bytes()
}

// logEdges changes each byte of a small log, with the checksum mended and not,
// cuts it at each length, and tries the limit on a frame from both sides.
func logEdges() [][]byte {
	small := encode([]byte{1, 2, 3}, nil)
	edges := [][]byte{append(slices.Clone(small), 0), slices.Concat(small, small), encode(make([]byte, maxInputSize))}

	tooLong := slices.Concat(small[:headerSize+frameHeaderSize], make([]byte, maxInputSize+1+trailerSize))
	le.PutUint32(tooLong[headerSize+8:], maxInputSize+1)
	le.PutUint64(tooLong[len(tooLong)-trailerSize:], 1)
	edges = append(edges, repairChecksum(nil, tooLong))

	save := sampleSave()
	withStart := slices.Concat([]byte("LGRP\x02"), small[5:headerSize], le.AppendUint32(nil, uint32(len(save))), save, small[headerSize:])
	edges = append(edges, repairChecksum(nil, withStart), withStart[:headerSize+2], withStart[:headerSize+30])
	change := func(log []byte, offset int) {
		for _, amount := range []byte{1, 0xff} {
			changed := slices.Clone(log)
			changed[offset] += amount
			edges = append(edges, changed, repairChecksum(nil, slices.Clone(changed)))
		}
	}
	for offset := range small {
		change(small, offset)
		edges = append(edges, small[:offset])
	}
	for offset := headerSize; offset < headerSize+32; offset++ {
		change(withStart, offset)
	}
	return edges
}

func repairChecksum(_ *prng.Rand, data []byte) []byte {
	if n := len(data); n >= trailerSize {
		le.PutUint64(data[n-8:], checksum(data[:n-trailerSize]))
	}
	return data
}

func checksum(body []byte) uint64 {
	h := fnv.New64a()
	h.Write(body)
	return h.Sum64()
}

// checkLog holds parse to two second opinions, the streaming reader and
// validLog. A log that it accepts must also encode back to the same bytes.
func checkLog(parse func([]byte) (*replay.Log, error), data []byte) (accepted bool, err error) {
	log, refusal := parse(data)
	streamed, streamRefusal := restream(iotest.OneByteReader(bytes.NewReader(data)))
	switch {
	case fmt.Sprint(refusal) != fmt.Sprint(streamRefusal):
		return false, fmt.Errorf("the readers disagree: in memory %v; streaming %v", refusal, streamRefusal)
	case (refusal == nil) != validLog(data):
		return false, fmt.Errorf("the format says valid=%t, but the parser says %v", validLog(data), refusal)
	case refusal != nil:
		place, ok := errors.AsType[*replay.FormatError](refusal)
		if !ok || !errors.Is(refusal, sim.ErrMalformedInput) || place.Offset < 0 || place.Offset > int64(len(data)) {
			return false, fmt.Errorf("the refusal lacks malformed_input or an offset in the file: %v", refusal)
		}
		return false, nil
	}
	id := replay.Identity{
		Seed: le.Uint64(data[8:]), TickRate: le.Uint32(data[16:]), SchemaHash: le.Uint64(data[20:]),
		Backend: sim.Backend(le.Uint32(data[28:])), ConfigHash: le.Uint64(data[32:]),
	}
	if frames := le.Uint64(data[len(data)-trailerSize:]); log.Identity() != id || log.Frames() != frames {
		return true, fmt.Errorf("the log has %+v and %d frames, but the parser says %+v and %d", id, frames, log.Identity(), log.Frames())
	}
	var again bytes.Buffer
	w, err := replay.NewWriterFrom(&again, id, log.Start())
	if err != nil {
		return true, fmt.Errorf("an accepted log cannot be copied: %w", err)
	}
	for input, err := range log.Inputs() {
		if err := cmp.Or(err, w.Append(input)); err != nil {
			return true, fmt.Errorf("an accepted log cannot be copied: %w", err)
		}
	}
	err = w.Finish()
	if err != nil || !bytes.Equal(again.Bytes(), data) || !bytes.Equal(streamed, data) {
		return true, errors.New("an accepted log does not encode back to the same bytes")
	}
	return true, nil
}

// restream decodes a log with the streaming reader, and encodes it again.
func restream(src io.Reader) ([]byte, error) {
	r, err := replay.NewReader(src)
	if err != nil {
		return nil, err
	}
	var again bytes.Buffer
	w, err := replay.NewWriterFrom(&again, r.Identity(), r.Start())
	if err != nil {
		return nil, err
	}
	for {
		input, err := r.Next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
		if err := w.Append(input); err != nil {
			return nil, err
		}
	}
	err = w.Finish()
	return again.Bytes(), err
}

// validLog is the format in a few lines, sharing no code with package replay.
func validLog(data []byte) bool {
	if len(data) < headerSize+trailerSize {
		return false
	}
	body, trailer := data[:len(data)-trailerSize], data[len(data)-trailerSize:]
	frames := uint64(0)
	rest := body[headerSize:]
	switch string(data[:8]) {
	case "LGRP\x01\x00\x00\x00":
	case "LGRP\x02\x00\x00\x00":
		if len(rest) < 4 || uint64(le.Uint32(rest)) > uint64(len(rest)-4) {
			return false
		}
		// The save has a target of its own.
		end := 4 + le.Uint32(rest)
		if new(sim.Snapshot).UnmarshalBinary(rest[4:end]) != nil {
			return false
		}
		rest = rest[end:]
	default:
		return false
	}
	for len(rest) > 0 {
		if len(rest) < frameHeaderSize {
			return false
		}
		frames++
		tick := le.Uint64(rest)
		size := uint64(le.Uint32(rest[8:]))
		rest = rest[frameHeaderSize:]
		if tick != frames || size > maxInputSize || size > uint64(len(rest)) {
			return false
		}
		rest = rest[size:]
	}
	return le.Uint64(trailer) == frames && le.Uint64(trailer[8:]) == checksum(body)
}
