package track_test

import (
	"bufio"
	"bytes"
	"container/heap"
	"container/list"
	"container/ring"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"image"
	"image/color"
	"io"
	"math/big"
	oldrand "math/rand"
	"math/rand/v2"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// holds checks that a value plays on alike after a rollback, after a load, and with
// neither. The function play changes it, and returns what a game would see.
func holds[T any](t *testing.T, name string, create func() T, play func(value T, tick int) any) {
	t.Run(name, func(t *testing.T) {
		plain, rolled, joined := create(), create(), create()
		reference, rolling, joining := tracking(&plain), tracking(&rolled), tracking(&joined)
		var snapshot snapshot.Snapshot
		for tick := range 80 {
			rolling.Snapshot(&snapshot)
			for guess := range 3 {
				play(rolled, 1000+tick+guess)
			}
			if err := rolling.Restore(&snapshot); err != nil {
				t.Fatal(err)
			}
			next := new(create())
			nextTracker := tracking(next)
			wantLosses(t, join(t, joining, nextTracker))
			joined, joining = *next, nextTracker

			want := fmt.Sprint(play(plain, tick))
			for way, got := range map[string]any{"a rollback": play(rolled, tick), "a load": play(joined, tick)} {
				if fmt.Sprint(got) != want {
					t.Fatalf("tick %d, after %s: got %.200v, want %.200v", tick, way, got, want)
				}
			}
			wantLines(t, differences(imageOf(reference), imageOf(rolling))+differences(imageOf(reference), imageOf(joining)), "")
		}
	})
}

func pointerTo[T any]() *T { return new(T) }

func TestBuffersAndReaders(t *testing.T) {
	holds(t, "bytes.Buffer", pointerTo[bytes.Buffer], func(b *bytes.Buffer, tick int) any {
		fmt.Fprint(b, tick, "message")
		return fmt.Sprint(b.Next(8), b.Available())
	})
	holds(t, "strings.Builder", pointerTo[strings.Builder], func(b *strings.Builder, tick int) any {
		fmt.Fprint(b, tick)
		return b.String()
	})
	holds(t, "bufio.Reader", func() *bufio.Reader {
		return bufio.NewReaderSize(strings.NewReader(strings.Repeat("a level, row by row; ", 40)), 16)
	}, func(r *bufio.Reader, _ int) any { return must(r.ReadString(' ')) })
	holds(t, "bufio.Writer", func() *bufio.Writer { return bufio.NewWriterSize(new(bytes.Buffer), 16) },
		func(w *bufio.Writer, tick int) any { return must(fmt.Fprint(w, tick)) + w.Buffered() })
	holds(t, "bytes.Reader", func() *bytes.Reader { return bytes.NewReader(make([]byte, 999)) },
		func(r *bytes.Reader, tick int) any { return must(r.Seek(int64(tick%3), io.SeekCurrent)) })
}

func TestContainers(t *testing.T) {
	holds(t, "list.List", list.New, func(l *list.List, tick int) any {
		l.PushBack(tick)
		if tick%3 == 2 {
			l.Remove(l.Front())
		}
		return fmt.Sprint(l.Front().Value, l.Len())
	})
	holds(t, "ring.Ring", func() *ring.Ring { return ring.New(3) }, func(r *ring.Ring, tick int) any {
		r.Link(&ring.Ring{Value: tick})
		return r.Prev().Prev().Unlink(tick%2).Len() + r.Len()
	})
	holds(t, "heap", pointerTo[intHeap], func(h *intHeap, tick int) any {
		heap.Push(h, tick*37%11)
		return fmt.Sprint(*h, cap(*h))
	})
	holds(t, "image.RGBA", func() *image.RGBA { return image.NewRGBA(image.Rect(0, 0, 4, 4)) }, func(m *image.RGBA, tick int) any {
		m.Set(tick%4, tick/4%4, color.Gray{Y: uint8(tick)})
		return m.Pix
	})
}

func TestGeneratorsAndHashes(t *testing.T) {
	holds(t, "math/rand", func() *oldrand.Rand { return oldrand.New(oldrand.NewSource(1)) }, func(r *oldrand.Rand, _ int) any {
		var b [3]byte
		r.Read(b[:])
		return fmt.Sprint(b, r.Intn(99))
	})
	holds(t, "PCG", func() *rand.Zipf { return rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 2, 1, 99) }, func(z *rand.Zipf, _ int) any { return z.Uint64() })
	holds(t, "ChaCha8", func() *rand.ChaCha8 { return rand.NewChaCha8([32]byte{}) }, func(r *rand.ChaCha8, _ int) any { return r.Uint64() })
	type summer interface {
		io.Writer
		Sum([]byte) []byte
	}
	for name, create := range map[string]func() summer{
		"fnv":    func() summer { return fnv.New64a() },
		"crc32":  func() summer { return crc32.NewIEEE() },
		"sha256": func() summer { return sha256.New() },
	} {
		holds(t, name, create, func(h summer, tick int) any {
			fmt.Fprint(h, tick)
			return h.Sum(nil)
		})
	}
}

var errHungry = errors.New("hungry")

func TestOtherStandardTypes(t *testing.T) {
	holds(t, "big.Rat", func() *big.Rat { return big.NewRat(1, 3) }, func(r *big.Rat, tick int) any { return r.Add(r, big.NewRat(1, int64(tick+1))) })
	holds(t, "regexp", func() *regexp.Regexp { return regexp.MustCompile(`^(\d)+7?$`) },
		func(r *regexp.Regexp, tick int) any { return r.FindStringSubmatch(fmt.Sprint(tick)) })
	holds(t, "netip", func() *[2]netip.AddrPort { return &[2]netip.AddrPort{netip.MustParseAddrPort("[fe80::1%eth0]:80")} }, func(a *[2]netip.AddrPort, _ int) any {
		a[0] = netip.AddrPortFrom(a[0].Addr().Next(), 80)
		return fmt.Sprint(a, a[0] == netip.MustParseAddrPort(a[0].String()))
	})
	holds(t, "a sentinel error", func() *[2]error { return &[2]error{errHungry} }, func(errs *[2]error, _ int) any {
		errs[0], errs[1] = errs[1], errs[0]
		return errs[0] == errHungry
	})
	type shared struct {
		once  sync.Once
		count atomic.Int64
		value atomic.Value
	}
	holds(t, "sync", pointerTo[shared], func(s *shared, tick int) any {
		if tick > 5 {
			s.once.Do(func() { s.count.Add(100) })
		}
		return fmt.Sprint(s.count.Add(1), s.value.Swap(tick))
	})
}

func TestEqualTimesStayEqual(t *testing.T) {
	type calendar struct {
		Zone   *time.Location
		Now    time.Time
		Events map[time.Time]any
	}
	// The reading of the monotonic clock is no state, but == compares it.
	start := time.Now()
	for name, create := range map[string]func() time.Time{
		"fixed":     func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.FixedZone("GAME", 3600)) },
		"named":     func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, must(time.LoadLocation("Europe/Paris"))) },
		"UTC":       func() time.Time { return time.Unix(5, 0).UTC() },
		"zero":      func() time.Time { return time.Time{} },
		"monotonic": func() time.Time { return start },
	} {
		holds(t, name, func() *calendar {
			now := create()
			return &calendar{Zone: now.Location(), Now: now, Events: map[time.Time]any{now: now}}
		}, func(c *calendar, tick int) any {
			found := c.Events[c.Now] == any(c.Now) && c.Now.Location() == c.Zone
			if tick > 3 {
				c.Now = c.Now.Round(0).Add(time.Hour)
			}
			c.Events[c.Now] = c.Now
			return fmt.Sprint(found, len(c.Events))
		})
	}
}

func TestNoRestoreChangesAStringThatABuilderHandedOut(t *testing.T) {
	create := func() *strings.Builder {
		b := new(strings.Builder)
		b.Grow(64)
		b.WriteString("say ")
		return b
	}
	for name, restore := range map[string]func(*track.Tracker, *snapshot.Snapshot) error{
		"a rollback": (*track.Tracker).Restore,
		"a load":     func(tracker *track.Tracker, s *snapshot.Snapshot) error { return tracker.Load(s.Image, s.Hints) },
	} {
		b := create()
		tracker := tracking(b)
		var snapshot snapshot.Snapshot
		tracker.Snapshot(&snapshot)
		b.WriteString("hello")
		held := b.String()
		if err := restore(tracker, &snapshot); err != nil {
			t.Fatal(err)
		}
		if b.WriteString("XXXXX"); held != "say hello" || b.String() != "say XXXXX" {
			t.Errorf("after %s, the strings are %q and %q", name, held, b)
		}
	}
}
