package sim_test

import (
	"bytes"
	"container/list"
	"container/ring"
	"errors"
	"fmt"
	"math/big"
	oldrand "math/rand"
	"math/rand/v2"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/laige-go/laige/sim"
)

// Most of these types count by their private fields, which a release of Go may change. Users' baselines and saves would then break.
func TestTheStandardLibrarysTypesKeepTheirChecksums(t *testing.T) {
	queue, builder, counter := list.New(), new(strings.Builder), new(atomic.Int64)
	queue.PushBack(7)
	builder.WriteString("seven")
	counter.Add(7)
	for _, c := range []struct {
		value any
		want  uint64
	}{
		{rand.New(rand.NewPCG(1, 2)), 0xd5e8adadaead93de},
		{rand.New(rand.NewChaCha8([32]byte{7})), 0x95a4bc89ca7a56b1},
		{oldrand.New(oldrand.NewSource(7)), 0xe43a7d04808375a5},
		{queue, 0x45eae6fb23627b64},
		{ring.New(3), 0xfec0a78943e55153},
		{builder, 0x3b046adc4f8720ac},
		{bytes.NewBufferString("seven"), 0x2a3e713d8197eea0},
		{counter, 0x40dc23d4dce46869},
		{big.NewInt(-7), 0x2449a80ccb50e9dc},
		{big.NewRat(7, 3), 0x536f01038a134ebd},
		{big.NewFloat(7.5), 0x1e3f569227267fd6},
		{time.Date(2030, 1, 7, 6, 0, 0, 0, time.FixedZone("CAMP", 3600)), 0x264ce3dcf3dfb604},
		{netip.MustParseAddr("127.0.0.7"), 0xdb9e7a9a2048a8a4},
		{fmt.Errorf("wrapped: %w", errors.New("seven")), 0x7302c2c11a7d167b},
	} {
		e := must(sim.NewEngine(sim.Game{Name: "library", Edition: 2, Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
			sim.Track(w, "value", &c.value)
			return nil
		}}))
		if got := e.World().Checksum(); got != c.want {
			t.Errorf("a %T has the checksum %#016x, want %#016x", c.value, got, c.want)
		}
	}
}
