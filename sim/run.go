package sim

import (
	"context"
	"time"
)

// RunOptions configure [Engine.Run]. The zero value lets the bot play at full
// speed until the context ends.
type RunOptions struct {
	// Ticks is the number of ticks to run. Zero means endless.
	Ticks uint64

	// Paced keeps the run to the config's tick rate.
	Paced bool

	// Input supplies each tick's input in place of the bot.
	Input func(tick uint64) ([]byte, error)
}

// RunStats count what [Engine.Run] did.
//
// A paced run works in frames of at most five ticks. A frame that leaves
// ticks overdue is dropped, and so are those ticks, though they still run later.
type RunStats struct {
	// Ticks counts only those that completed.
	Ticks         uint64
	DroppedTicks  uint64
	DroppedFrames uint64
}

const ticksPerFrame = 5

// Run steps the engine headless. It stops at the first error, which is the
// context's if that ends first.
func (e *Engine) Run(ctx context.Context, opts RunOptions) (RunStats, error) {
	var stats RunStats
	rate := uint64(e.game.Config.TickRate)
	start := time.Now()
	for opts.Ticks == 0 || stats.Ticks < opts.Ticks {
		owed := uint64(1)
		if opts.Paced {
			// The sleep lasts at most a tick, so it need not watch ctx.
			time.Sleep(timeOf(stats.Ticks+1, rate) - time.Since(start))
			owed = ticksIn(time.Since(start), rate) - stats.Ticks
		}
		if opts.Ticks != 0 {
			owed = min(owed, opts.Ticks-stats.Ticks)
		}
		if err := ctx.Err(); err != nil {
			return stats, err
		}
		if owed > ticksPerFrame {
			stats.DroppedTicks += owed - ticksPerFrame
			stats.DroppedFrames++
		}
		for range min(owed, ticksPerFrame) {
			if err := e.stepWith(opts.Input); err != nil {
				return stats, err
			}
			stats.Ticks++
		}
	}
	return stats, nil
}

// stepWith runs one tick with input from source, or from the bot if that is nil.
func (e *Engine) stepWith(source func(uint64) ([]byte, error)) (err error) {
	var input []byte
	if source != nil {
		input, err = source(e.world.tick + 1)
	} else {
		input, err = e.BotInput()
	}
	if err != nil {
		return err
	}
	return e.Step(input)
}

const second = uint64(time.Second)

// ticksIn returns floor(elapsed * rate), split so that years do not overflow.
func ticksIn(elapsed time.Duration, rate uint64) uint64 {
	return uint64(elapsed)/second*rate + uint64(elapsed)%second*rate/second
}

// timeOf returns the first moment at which a tick is due.
func timeOf(tick, rate uint64) time.Duration {
	return time.Duration(tick/rate*second + (tick%rate*second+rate-1)/rate)
}
