package parsefuzz

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"testing/iotest"

	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

var le = binary.LittleEndian

// Log returns the replay_parse target for an in-memory parser.
func Log(parse func([]byte) (*replay.Log, error)) Target {
	return Target{
		Name: "replay_parse",
		Corpus: [][]byte{
			encode(),
			encode(nil, nil, nil),
			encode([]byte{1}, nil, []byte("a longer frame of input"), make([]byte, 16)),
			encode(bytes.Repeat([]byte{0xa5}, 500), []byte("LGRP")),
		},
		words:  []string{"LGRP", "\x00\x00\x10\x00", "\x01\x00\x10\x00", "\xff\xff\xff\xff", "\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"},
		repair: repairChecksum,
		check:  func(data []byte) (bool, error) { return checkLog(parse, data) },
	}
}

func encode(inputs ...[]byte) []byte {
	var b bytes.Buffer // which cannot fail
	w, _ := replay.NewWriter(&b, replay.Identity{Seed: 42, TickRate: 60, SchemaHash: 0xdddd09da84419311, ConfigHash: 0x35d132b01f3208d2})
	for _, input := range inputs {
		w.Append(input)
	}
	w.Finish()
	return b.Bytes()
}

func repairChecksum(_ *prng.Rand, data []byte) []byte {
	if n := len(data); n >= 16 {
		le.PutUint64(data[n-8:], checksum(data[:n-16]))
	}
	return data
}

func checksum(body []byte) uint64 {
	h := fnv.New64a()
	h.Write(body)
	return h.Sum64()
}

func checkLog(parse func([]byte) (*replay.Log, error), data []byte) (bool, error) {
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
	var again bytes.Buffer
	w, _ := replay.NewWriter(&again, log.Identity())
	for input, err := range log.Inputs() {
		if err := cmp.Or(err, w.Append(input)); err != nil {
			return true, fmt.Errorf("an accepted log cannot be copied: %w", err)
		}
	}
	if w.Finish() != nil || !bytes.Equal(again.Bytes(), data) || !bytes.Equal(streamed, data) {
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
	w, err := replay.NewWriter(&again, r.Identity())
	for err == nil {
		var input []byte
		if input, err = r.Next(); err == nil {
			err = w.Append(input)
		}
	}
	if err == io.EOF {
		err = w.Finish()
	}
	return again.Bytes(), err
}

// validLog is the format in a few lines, sharing no code with package replay.
func validLog(data []byte) bool {
	if len(data) < 56 || string(data[:8]) != "LGRP\x01\x00\x00\x00" {
		return false
	}
	body, trailer := data[:len(data)-16], data[len(data)-16:]
	frames := uint64(0)
	for rest := body[40:]; len(rest) > 0; frames++ {
		if len(rest) < 12 || le.Uint64(rest) != frames+1 || uint64(le.Uint32(rest[8:])) > uint64(min(1<<20, len(rest)-12)) {
			return false
		}
		rest = rest[12+le.Uint32(rest[8:]):]
	}
	return le.Uint64(trailer) == frames && le.Uint64(trailer[8:]) == checksum(body)
}
