package probe

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
)

// These variables say which step to trace, in which ticks, and where to save the
// trace. The side's letter is added to the file's name.
const (
	StepVariable = "LAIGE_TRACE_STEP"
	FromVariable = "LAIGE_TRACE_FROM"
	ToVariable   = "LAIGE_TRACE_TO"
	FileVariable = "LAIGE_TRACE_FILE"
)

// AllSteps stands for the name of a step, to trace all those of a tick as one.
const AllSteps = " all"

// MaxBytes bounds a trace. One that would be longer ends in a Cut event.
const MaxBytes = 64 << 20

// A trace of over firstMute bytes gives up on the call that has filled it, and again after each further muteEvery.
const (
	firstMute = 24 << 20
	muteEvery = 12 << 20
)

// An Event is a sort of record in a trace.
type Event byte

// The events.
const (
	Enter  Event = iota + 1 // A function is called, with these arguments.
	Spawn                   // It is Enter for the first function of another goroutine.
	Leave                   // A function returns these results.
	Before                  // A statement is about to read these values.
	After                   // It has written these.
	Name
	Cut
	Mute // No more is recorded of a call that is running.
	Step // In a log of writes, a step begins.
)

// tracing is set while the chosen step runs.
var tracing atomic.Bool

// muted is the outermost call that has been given up on, while that runs.
var muted atomic.Pointer[Frame]

// concurrent is set once probed code has started a goroutine. Until then nothing
// asks which goroutine is running, which is slow.
var concurrent atomic.Bool

var trace struct {
	sync.Mutex
	recorder

	// Frames are numbered through all steps, and first is this step's first.
	first, next uint64

	// main is the goroutine that runs the step, and running has the frame that each is in.
	main    uint64
	running map[uint64]*Frame

	// muteAt is the size at which to give up on a call, and mutedAt the size when that was last done.
	muteAt, mutedAt int
}

// Start begins a new trace, in place of the last.
func Start() {
	trace.Lock()
	defer trace.Unlock()
	trace.reset()
	trace.first = trace.next + 1
	trace.main = goroutine()
	trace.running = map[uint64]*Frame{}
	trace.muteAt, trace.mutedAt = firstMute, 0
	muted.Store(nil)
	tracing.Store(true)
}

// Stop ends the trace, and returns it. It is valid until the next Start.
func Stop() []byte {
	tracing.Store(false)
	trace.Lock()
	defer trace.Unlock()
	return trace.data
}

// Hook returns the function that the engine calls around each step, or nil if no
// trace is wanted. The engine ends a step with the name end, and says dump when
// the checker asks for the tick.
func Hook(end, dump string) func(tick uint64, step string) {
	// A plain run is never asked.
	if os.Getenv("LAIGE_STEP") == "" {
		return nil
	}
	from, to := numberIn(FromVariable, 0), numberIn(ToVariable, math.MaxUint64)
	wanted, path := os.Getenv(StepVariable), os.Getenv(FileVariable)+os.Getenv("LAIGE_STEP_SIDE")
	// With AllSteps, a trace goes on as long as the tick does.
	tracedTick := uint64(math.MaxUint64)
	return func(tick uint64, step string) {
		if step != dump {
			beginStep(tick, step)
		}
		switch {
		case step == end:
			Stop()
		case step == dump:
			// The checker says so if a file is missing.
			_ = os.WriteFile(path, Stop(), 0o600)
			_ = os.WriteFile(path+WritesSuffix, loggedWrites(), 0o600)
		case tick < from || tick > to:
		case wanted == AllSteps && tick == tracedTick:
			tracing.Store(step != "bot")
		case step == wanted || (wanted == AllSteps && step != "bot"):
			tracedTick = tick
			Start()
		}
	}
}

func numberIn(variable string, fallback uint64) uint64 {
	if number, err := strconv.ParseUint(os.Getenv(variable), 10, 64); err == nil {
		return number
	}
	return fallback
}

// goroutine returns the number of the running goroutine, which only a stack trace tells.
func goroutine() uint64 {
	var stack [32]byte
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(stack[:runtime.Stack(stack[:], false)], []byte("goroutine ")), []byte(" "))
	number, _ := strconv.ParseUint(string(digits), 10, 64)
	return number
}

// Going comes before each statement that starts a goroutine.
func Going() { concurrent.Store(true) }

// Values are those of a site's operands.
type Values []any

// A Frame is one call of a probed function. Its methods need be called only while it is On.
type Frame struct {
	On bool

	number, goroutine uint64
	caller            *Frame

	// start is the size of the trace when the call began.
	start int
}

// off is the frame of every call that is not traced.
var off = new(Frame)

// Begin returns the frame for a function that has just been called.
func Begin() *Frame {
	if !tracing.Load() || muted.Load() != nil {
		return off
	}
	return &Frame{On: true}
}

// Enter records the call.
func (f *Frame) Enter(site int, arguments Values) {
	if concurrent.Load() {
		f.goroutine = goroutine()
	}
	trace.Lock()
	defer trace.Unlock()
	if f.goroutine == 0 {
		f.goroutine = trace.main
	}
	trace.next++
	f.number, f.caller, f.start = trace.next, trace.running[f.goroutine], len(trace.data)
	event, caller := Enter, f.caller
	if caller == nil && f.goroutine != trace.main {
		event, caller = Spawn, trace.running[trace.main]
	}
	trace.running[f.goroutine] = f
	trace.record(event, arguments, f.relative(), uint64(site), caller.relative())
}

// relative numbers the frames of this step from 1, and all others 0.
func (f *Frame) relative() uint64 {
	if f == nil {
		return 0
	}
	return max(f.number+1, trace.first) - trace.first
}

// Leave records the return.
func (f *Frame) Leave(site int, results Values) {
	f.record(Leave, site, results, f.caller)
	muted.CompareAndSwap(f, nil)
}

// Before records what a statement is about to read. It returns true, so that it
// can be a part of a condition.
func (f *Frame) Before(site int, values Values) bool {
	f.record(Before, site, values, f)
	return true
}

// After records what a statement has written.
func (f *Frame) After(site int, values Values) { f.record(After, site, values, f) }

// Branch records the outcome of a condition, and returns it. The frame need not be On.
func (f *Frame) Branch(site int, outcome bool) bool {
	if f.On {
		f.After(site, Values{outcome})
	}
	return outcome
}

// record adds an event, after which the goroutine is in the given frame.
func (f *Frame) record(event Event, site int, values Values, running *Frame) {
	trace.Lock()
	defer trace.Unlock()
	// A goroutine may outlive the step that started it.
	if !tracing.Load() || f.number < trace.first {
		return
	}
	trace.running[f.goroutine] = running
	trace.record(event, values, f.relative(), uint64(site))
	switch {
	case trace.cut:
		f.On = false
	case len(trace.data) > trace.muteAt && running != nil:
		running.muteHeaviest()
	}
}

// muteHeaviest gives up on the innermost running call that has recorded most of the
// latest bytes. That is often the decoding of assets, and what comes after it matters more.
func (f *Frame) muteHeaviest() {
	latest := trace.mutedAt + (len(trace.data)-trace.mutedAt)/4
	trace.muteAt, trace.mutedAt = len(trace.data)+muteEvery, len(trace.data)
	heaviest := f
	for heaviest != nil && heaviest.start > latest {
		heaviest = heaviest.caller
	}
	if heaviest == nil || heaviest.caller == nil {
		return
	}
	for ; f != heaviest.caller; f = f.caller {
		f.On = false
		trace.record(Mute, nil, f.relative(), 0)
	}
	muted.Store(heaviest)
}

// Try evaluates operands that may panic, as p.x does in "p != nil && p.x > 0".
// Those from the first that does are left out.
func Try(evaluate func(*Values)) (values Values) {
	defer func() { _ = recover() }()
	evaluate(&values)
	return values
}

// Add is for the function given to Try.
func (v *Values) Add(value any) { *v = append(*v, value) }

func (r *recorder) record(event Event, values Values, numbers ...uint64) {
	if r.cut {
		return
	}
	if len(r.data) > MaxBytes {
		r.cut = true
		r.data = append(r.data, byte(Cut))
		return
	}
	// Names are written while the values are taken apart, so the event is put together aside.
	r.event = append(r.event[:0], byte(event))
	for _, n := range append(numbers, uint64(len(values))) {
		r.event = binary.AppendUvarint(r.event, n)
	}
	for _, value := range values {
		r.addValue(value)
	}
	r.data = append(r.data, r.event...)
}
