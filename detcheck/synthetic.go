package detcheck

import (
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/sim/fpx"
	"github.com/laige-go/laige/sim/prng"
)

// Synthetic runs the C++ tool's self-test twice in this process, for the given
// number of lines. If perturbed, run B gets a fault at tick 7, which proves
// that a CI job can fail. Only Explain and Entries of the options apply.
func Synthetic(seed, ticks uint64, perturbed bool, opts Options) Result {
	result := Result{A: Side{Ticks: ticks}, B: Side{Ticks: ticks}, Runs: 1}
	a, b := newSwarm(seed), newSwarm(seed)
	for tick := range ticks {
		a.step()
		b.step()
		if perturbed && tick == 7 {
			b.bodies[3][0] = b.bodies[3][0].Add(fpx.FromInt(1))
		}
		if hashA, hashB := a.hash(tick), b.hash(tick); hashA != hashB {
			result.Diverged = true
			result.Tick = tick
			result.A.Hash, result.B.Hash = hashA, hashB
			if opts.Explain {
				// This cannot fail on two lists with the same names in one order.
				finding, _ := diff.Lists(a.fields, b.fields, diff.Limit(opts.Entries))
				result.Explanation = new(advice.Report(diff.Difference{Finding: finding, Tick: tick, Step: "perturb"}, advice.Situation{Cause: explain.SidesDiffer, OtherProgram: true}))
			}
			break
		}
	}
	return result
}

// A swarm is the self-test's world: bodies drift in a square that wraps
// around, and each tick nudges one at random. Its numbers are the C++ tool's,
// so that both give the same hashes.
type swarm struct {
	seed uint64
	rand prng.Rand

	// Each body is x, y, vx and vy.
	bodies [32][4]fpx.Scalar
}

func newSwarm(seed uint64) *swarm {
	s := &swarm{seed: seed, rand: prng.New(seed)}
	n := fpx.FromInt
	for i := range int32(len(s.bodies)) {
		s.bodies[i] = [4]fpx.Scalar{n(i / 8 * 8), n(i % 8 * 8), n(s.rand.Range(-2, 3)), n(s.rand.Range(-2, 3))}
	}
	return s
}

func (s *swarm) step() {
	size := fpx.FromInt(64)
	for i := range s.bodies {
		for axis, velocity := range s.bodies[i][2:] {
			position := s.bodies[i][axis].Add(velocity)
			if !position.Less(size) {
				position = position.Sub(size)
			} else if position.Less(fpx.Scalar{}) {
				position = position.Add(size)
			}
			s.bodies[i][axis] = position
		}
	}
	x := &s.bodies[s.rand.Index(len(s.bodies))][0]
	*x = x.Add(fpx.FromInt(s.rand.Range(-4, 4)))
}

func (s *swarm) hash(tick uint64) uint64 {
	h := fnv1a.Offset.Words(tick, s.seed)
	for _, body := range s.bodies {
		for _, v := range body {
			h = h.Words(uint64(uint32(v.Raw())))
		}
	}
	return uint64(h)
}

func (s *swarm) fields(yield func(fields.Field) bool) {
	for i, body := range s.bodies {
		for j, name := range []string{"x", "y", "vx", "vy"} {
			value := fields.Value{Kind: fields.Fixed, Bits: uint64(uint32(body[j].Raw()))}
			if !yield(fields.Field{Path: fields.Named("body").At(i).Member(name), Value: value}) {
				return
			}
		}
	}
}
