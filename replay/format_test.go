package replay

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

func TestBytes(t *testing.T) {
	want := "4c47525001000000" + "2a00000000000000" + "3c000000" + "11934184da09dddd" + "00000000" + "d208321fb032d135" +
		"0100000000000000" + "02000000" + "6869" + "0100000000000000" + "6a82f539603a6bd0"
	if got := hex.EncodeToString(encode(identity, []byte("hi"))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRoundTrip(t *testing.T) {
	r := prng.New(1)
	inputs := [][]byte{mutate.Random(&r, MaxInput), nil}
	for range 300 {
		inputs = append(inputs, mutate.Random(&r, r.Index(1<<r.Index(14))))
	}
	data := encode(identity, inputs...)
	path := tempPath(t)
	ok(os.WriteFile(path, data, 0o666))
	fromFile := must(Open(path, int64(len(data))))
	defer fromFile.Close()
	for _, log := range []*Log{must(Parse(data)), fromFile} {
		var got [][]byte
		for input, err := range log.Inputs() {
			got = append(got, slices.Clone(must(input, err)))
		}
		if !slices.EqualFunc(got, inputs, bytes.Equal) || log.Identity() != identity || log.Frames() != 302 || log.Size() != int64(len(data)) {
			t.Error("the log did not come back as it went in")
		}
	}

	_, err := Open(path, int64(len(data))-1)
	wantError(t, err, sim.ErrMalformedInput, "larger than the cap")
	_, err = Open(path+"x", 0)
	wantError(t, err, sim.ErrIO, "a.lgrpx")
	w := must(NewWriter(io.Discard, identity))
	wantError(t, w.Append(make([]byte, MaxInput+1)), sim.ErrInvalidArgument, "at most 1048576")
	wantError(t, w.Finish(), sim.ErrInvalidArgument, "at most 1048576")
}

var sample = [][]byte{[]byte("one"), nil, []byte("three")}

func TestEveryCutIsRecovered(t *testing.T) {
	data := encode(identity, sample...)
	frameEnds := []int{55, 67, 84}
	for n := range len(data) {
		_, err := Parse(data[:n])
		wantError(t, err, ErrTruncated, "cut off")
		wantError(t, err, sim.ErrMalformedInput, "replay.Recover")

		var out bytes.Buffer
		kept, err := Recover(&out, bytes.NewReader(data[:n]))
		if n < headerSize {
			wantError(t, err, ErrTruncated, "header")
			continue
		}
		whole, _ := slices.BinarySearch(frameEnds, n+1)
		if err != nil || kept != (Recovery{Frames: uint64(whole)}) || !bytes.Equal(out.Bytes(), encode(identity, sample[:whole]...)) {
			t.Errorf("cut at %d: kept %+v (%v), want %d frames", n, kept, err, whole)
		}
	}
}

func TestZerosAreACut(t *testing.T) {
	data := encode(identity, make([][]byte, 300)...) // so that a tick has two bytes
	for n := range len(data) + 1 {
		padded := append(data[:n:n], make([]byte, 5000)...)
		_, err := Parse(padded)
		wantError(t, err, ErrTruncated, "cut off")

		// Zeros can complete an empty frame once its tick is written.
		kept, err := Recover(io.Discard, bytes.NewReader(padded))
		if whole := uint64(min(max(n-headerSize, 0)/frameHeadSize, 300)); n >= headerSize && (err != nil || kept.Frames < whole || kept.Frames > min(whole+1, 300) || kept.Verified) {
			t.Errorf("zeros from %d: kept %+v (%v), want %d frames", n, kept, err, whole)
		}
	}
	_, err := Recover(io.Discard, bytes.NewReader(append(data[:8:8], make([]byte, 5000)...)))
	wantError(t, err, ErrTruncated, "header")
}

func TestCorruptionIsNamedWithItsOffset(t *testing.T) {
	good := encode(identity, sample...)
	with := func(at int, b ...byte) []byte { return slices.Concat(good[:at], b, good[min(at+len(b), len(good)):]) }
	for _, c := range []struct {
		data   []byte
		offset int64
		text   string
	}{
		{with(0, 'X'), 0, `starts with "XGRP`},
		{with(4, 4), 4, "version 4, which is newer"},
		{with(4, 2), 44, "this is not a save"},
		{with(4, 0), 4, "version 0 does not exist"},
		{with(7, 1), 6, "reserved"},
		{with(40, 2), 40, "found 2 where tick 1"},
		{with(67, 9), 67, "found 9 where tick 3 or a frame count of 2"},
		{with(48, 1, 0, 0x10), 48, "claims 1048577 bytes"},
		{with(49, 1), 48, "frame 1 has 3 bytes, but its length says 259"},
		{with(75, 99), 75, "frame 3 has 5 bytes, but its length says 99"},
		{with(84, 5), 84, "found 5 where tick 4 or a frame count of 3"},
		{with(8, 43), 92, "checksum"},
		{with(52, 'O'), 92, "checksum"},
		{with(92, ^good[92]), 92, "checksum"},
		{with(100, 1), 100, "after the trailer"},
	} {
		_, err := Parse(c.data)
		wantError(t, err, sim.ErrMalformedInput, c.text)
		if place, _ := errors.AsType[*FormatError](err); place == nil || place.Offset != c.offset || errors.Is(err, ErrTruncated) {
			t.Errorf("got %v, want corruption at offset %d", err, c.offset)
		}
		if _, recovering := Recover(io.Discard, bytes.NewReader(c.data)); recovering == nil || recovering.Error() != err.Error() {
			t.Errorf("Recover gave %v, want %v", recovering, err)
		}
	}
	for bit := range 8 * len(good) {
		if _, err := Parse(with(bit/8, good[bit/8]^1<<(bit%8))); !errors.Is(err, sim.ErrMalformedInput) {
			t.Errorf("flipping bit %d gave %v", bit, err)
		}
	}
}

func TestIdentity(t *testing.T) {
	type Pair struct{ X, Y int32 }
	type Wide struct{ X int64 }
	pair := gameOf(func(w *sim.World) { sim.Register[Pair](w) })
	pair.Backends = []sim.Backend{sim.FixedPoint, sim.PinnedFloat}
	of := func(g sim.Game) Identity { return IdentityOf(must(sim.NewEngine(g)).World()) }
	if got := of(pair); got != identity {
		t.Fatalf("identity = %x, want %x", got, identity)
	}

	log, seen := must(Parse(encode(identity))), map[Identity]bool{identity: true}
	ok(log.Check(pair))
	for i, change := range []func(g *sim.Game){
		func(g *sim.Game) { g.Config.Seed++ },
		func(g *sim.Game) { g.Config.TickRate++ },
		func(g *sim.Game) { g.Config.Capacity++ },
		func(g *sim.Game) { g.Config.ChurnBudget++ },
		func(g *sim.Game) { g.Config.Backend = sim.PinnedFloat },
		func(g *sim.Game) { g.Config.Nondeterministic = true },
		func(g *sim.Game) { *g = gameOf(func(w *sim.World) { sim.Register[Wide](w) }) },
		func(g *sim.Game) { *g = gameOf(func(w *sim.World) { sim.Register[Wide](w); sim.Register[Pair](w) }) },
		func(g *sim.Game) { *g = gameOf(func(w *sim.World) { sim.Register[Pair](w); sim.Register[Wide](w) }) },
	} {
		g := pair
		if change(&g); seen[of(g)] {
			t.Errorf("change %d gives an identity seen before", i)
		}
		seen[of(g)] = true
		wantError(t, log.Check(g), sim.ErrInvalidArgument, "replay identity mismatch (the log)")
	}

	// Each header field matters by itself, whatever the config hash says.
	for at := 8; at < headerSize; at++ {
		header := appendHeader(nil, plainVersion, identity)
		header[at] ^= 1
		_, err := NewPlayer(pair, must(Parse(encode(parseHeader(header)))))
		wantError(t, err, sim.ErrInvalidArgument, "identity mismatch")
	}
}

func TestRecoverSaysWhatItCanVouchFor(t *testing.T) {
	whole := encode(identity, sample...)
	frames := whole[:len(whole)-trailerSize]
	for _, c := range []struct {
		name string
		data []byte
		want Recovery
	}{
		{"a whole log", whole, Recovery{Frames: 3, Verified: true}},
		{"a cut", frames, Recovery{Frames: 3}},
		{"zeros after a cut", slices.Concat(frames, make([]byte, 100)), Recovery{Frames: 3, ZeroTail: true}},
	} {
		var out bytes.Buffer
		got, err := Recover(&out, bytes.NewReader(c.data))
		if err != nil || got != c.want || !bytes.Equal(out.Bytes(), whole) {
			t.Errorf("%s: kept %+v (%v), want %+v", c.name, got, err, c.want)
		}
	}
}

func TestNothingFollowsTheTrailer(t *testing.T) {
	var out bytes.Buffer
	w := must(NewWriter(&out, identity))
	ok(w.Finish())
	wantError(t, w.Append([]byte("late")), sim.ErrInvalidArgument, "already finished")
	wantError(t, w.Finish(), sim.ErrInvalidArgument, "already finished")
	if out.Len() != headerSize+trailerSize {
		t.Errorf("an empty log has grown to %d bytes", out.Len())
	}
}
