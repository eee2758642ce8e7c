package hooks

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/native"
	"github.com/laige-go/laige/internal/protocol"
)

// A server is one side, stopped at the start of the guilty tick.
type server struct {
	*search
	number  int
	flavour flavour
	dir     string
	symbols *native.Symbols
	conn    net.Conn

	// threads is how many the game had. A fork keeps only one.
	threads uint32

	// last is the boundary at which experiments end, and limit how long one may take.
	last  uint32
	limit time.Duration

	// base is the run without patches, and latest any run. That is nil if it broke.
	base, latest *trace
}

// wholeTick stands for the last boundary of a tick.
const wholeTick = math.MaxUint32

var errGone = errors.New("the sides agree in a build with hooks, which has other timing and other contents on the stack")

func (s *search) closeServers() {
	for _, r := range s.servers {
		r.conn.Close()
	}
	s.servers = nil
}

// openServer takes a side to the guilty tick, and runs that once, up to its end.
func (s *search) openServer(side int, f flavour, variables ...string) (*server, error) {
	path, err := s.buildWithHooks(s.Side(side), f)
	if err != nil {
		return nil, err
	}
	r := &server{search: s, number: side, flavour: f, last: wholeTick}
	if r.symbols, err = native.Open(path); err != nil {
		return nil, err
	}
	if r.dir, err = os.MkdirTemp(s.dir, ""); err != nil {
		return nil, err
	}
	scratch, err := locate.NewScratch(s.Side(side), s.dir)
	if err := cmp.Or(err, os.Rename(scratch, filepath.Join(r.dir, "scratch"))); err != nil {
		return nil, err
	}
	s.Status(fmt.Sprintf("tracing side %s up to tick %d", protocol.SideName(side), s.tick))
	began := time.Now()
	if err := r.connect(s.Command(side, path).With(variables...)); err != nil {
		return nil, err
	}
	s.servers, r.limit = append(s.servers, r), 5*time.Second+time.Since(began)
	if err := r.experiment(nil, false); err != nil || r.latest == nil {
		return nil, cmp.Or(err, r.whyNoFork())
	}
	r.base = r.latest
	return r, nil
}

func (r *server) whyNoFork() error {
	if r.threads > 1 {
		return fmt.Errorf("the game has %d threads, and the tick does not run alike in a fork, which keeps only one; let the scenario run without the others", r.threads)
	}
	return errors.New("the tick does not run alike in a fork of the game")
}

// connect plays the side. Each time that the guilty tick begins, a new server calls, and the latest is the one that is wanted.
func (r *server) connect(command protocol.Program) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(r.dir, "socket")})
	if err != nil {
		return fmt.Errorf("%w; if the path is too long for a socket, set TMPDIR to a shorter one", err)
	}
	calls, end := make(chan net.Conn, 1), &net.UnixAddr{Name: filepath.Join(r.dir, "end")}
	go func() {
		var latest net.Conn
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if conn.RemoteAddr().String() == end.Name {
				conn.Close()
				break
			}
			if latest != nil {
				latest.Close()
			}
			latest = conn
		}
		calls <- latest
	}()
	err = r.play(command.With("LAIGE_HOOKS_FOLDER="+r.dir, fmt.Sprint("LAIGE_HOOKS_TICK=", r.tick)), r.number)
	// The game has waited for the last server to call. So a call of our own comes after all others, and ends the loop.
	if own, err := net.DialUnix("unix", end, listener.Addr().(*net.UnixAddr)); err == nil {
		own.Close()
		os.Remove(end.Name)
	} else {
		listener.Close()
	}
	r.conn = <-calls
	listener.Close()
	switch {
	case r.conn == nil:
		return cmp.Or(err, errors.New("the build with hooks has not called back; let the command pass on $CFLAGS, $CXXFLAGS and $LDFLAGS, and use this release's laige.h"))
	case err != nil:
		r.conn.Close()
		return err
	}
	context.AfterFunc(r.ctx, func() { r.conn.Close() })
	return binary.Read(r.conn, binary.LittleEndian, &r.threads)
}

// play takes a program the way on which the desync came, through the guilty tick.
func (s *search) play(command protocol.Program, side int) error {
	if command.Stderr == nil {
		stderr := proc.NewTranscript()
		defer stderr.Close()
		command.Stderr = stderr.File()
	}
	err := command.Run(s.ctx, func(e protocol.Player) (err error) {
		if s.Sync != nil && side == 1 {
			if hasArrived, _ := s.RepeatSyncTest(e, s.tick); hasArrived {
				return nil
			}
			return errGone
		}
		if s.Box != nil {
			return s.Box.Result.ReplayTo(e, s.tick)
		}
		for e.Tick() < s.tick && err == nil {
			_, err = e.Play()
		}
		return err
	})
	if err == io.EOF {
		return errGone
	}
	return err
}

// experiment sets latest.
func (r *server) experiment(patches []locate.Event, isTraced bool) error {
	values := map[uint64]string{}
	for _, p := range patches {
		values[p.Key] = p.Value
	}
	var request []byte
	for _, word := range []uint32{uint32(len(values)), uint32(asInt(isTraced)), r.last, uint32(r.limit.Seconds())} {
		request = binary.LittleEndian.AppendUint32(request, word)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		request = append(binary.LittleEndian.AppendUint64(request, key), values[key]...)
	}
	r.latest = nil
	var hasEndedWell bool
	r.conn.SetDeadline(time.Now().Add(2 * r.limit))
	if _, err := r.conn.Write(request); err != nil {
		return err
	}
	if err := binary.Read(r.conn, binary.LittleEndian, &hasEndedWell); err != nil || !hasEndedWell {
		return err
	}
	data, err := os.ReadFile(filepath.Join(r.dir, "result"))
	if err == nil {
		r.latest, err = parseTrace(data, r.symbols)
	}
	return err
}

func asInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// traceWithFields returns a run with its events and its fields.
func (r *server) traceWithFields(patches []locate.Event) (*trace, error) {
	if err := r.experiment(patches, true); err != nil || r.latest == nil {
		return nil, cmp.Or(err, r.whyNoFork())
	}
	dump, err := os.Open(filepath.Join(r.dir, "fields"))
	if err != nil {
		return nil, err
	}
	defer dump.Close()
	sections, err := native.ReadSections(dump)
	if len(sections) > 0 {
		r.latest.fields = sections[0]
	}
	return r.latest, err
}

// endAt makes a boundary that of the experiments, and traces the base up to there.
func (r *server) endAt(last int) (err error) {
	r.last = uint32(last)
	if r.base, err = r.traceWithFields(nil); err == nil {
		r.confirmUnset()
	}
	return err
}

// Rerun implements [locate.Runner].
func (r *server) Rerun(patches []locate.Event, isTraced bool) (locate.Run, error) {
	err := r.experiment(patches, isTraced)
	return r.runOf(r.latest), err
}

func (r *server) runOf(t *trace) locate.Run {
	if t == nil {
		return locate.Run{IsBroken: true}
	}
	run := locate.Run{Outcome: t.boundaries[len(t.boundaries)-1].Checksum}
	for _, e := range t.events {
		if e.Key != 0 && e.Key != modeAtEnd {
			run.Events = append(run.Events, r.asEvent(t, e))
		}
	}
	return run
}

func (r *server) subject() *locate.Subject {
	return &locate.Subject{Runner: r, Base: r.runOf(r.base), IsChance: func(site int) bool { return r.sites.sites[site].kind == chance }}
}
