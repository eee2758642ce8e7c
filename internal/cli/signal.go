package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Patience is how long an interrupted run waits for its tick to end.
const Patience = 2 * time.Second

// ErrInterrupted ends a check that a signal cut short.
var ErrInterrupted = errors.New("interrupted; there is no verdict")

// Interruptible returns a context that ends at Ctrl-C or SIGTERM.
func Interruptible() (context.Context, context.CancelFunc) {
	signals := append([]os.Signal{os.Interrupt, syscall.SIGTERM}, hangUp()...)
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// If cleaning up gets stuck, a later signal kills. One that follows at once
	// does not, because timeout and some shells send the first signal twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*Patience, stop) })
	return ctx, stop
}
