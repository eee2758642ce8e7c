package whycmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/find"
	"github.com/laige-go/laige/internal/locate/golang"
)

// This file is --play, which runs the real client with probes.

var playFlag = cli.Switch("play")

// playClient leaves alone whatever the game starts, and takes Ctrl-C for the end of the playtest.
func playClient(t *cli.Tool) error {
	ctx, stop := cli.Interruptible()
	defer stop()
	q, err := newInquiry(ctx, t)
	if err != nil {
		return err
	}
	defer q.close()
	if err := q.play(); err != nil && ctx.Err() != nil && q.Result == "" {
		return cli.ErrInterrupted
	} else if err != nil {
		q.giveUp(err)
	}
	return q.print()
}

func (q *inquiry) play() error {
	pkg, err := q.findPackage(nil)
	if err != nil {
		return err
	}
	builder, err := gobuild.New(q.ctx, pkg)
	if err != nil {
		return err
	}
	q.atEnd(builder.Close)
	client, err := golang.NewClient(q.ctx, locate.Side{Builder: builder}, q.Stderr.Status)
	if err != nil {
		return err
	}
	q.Notes = client.Notes
	writes, err := q.watch(client)
	switch {
	case len(writes) > 0:
		q.blameWrites(writes)
		if q.ctx.Err() != nil {
			return nil
		}
	case !client.HasTicked || client.IsHeadless:
		q.Next = nextStep{"add -- and the arguments that start a match, or name the client with --package", q.playCommand()}
		if client.IsHeadless {
			return errors.New("the program ran the game through laige.Main, which has no renderer and no UI")
		}
		return cmp.Or(err, errors.New("the game ended before it had run a tick"))
	case err == nil || q.ctx.Err() != nil:
		q.conclude(agreed, "no line wrote to the state from outside a tick")
		q.note("this covers the screens and the actions of this one match, and no code in cgo or assembly")
		return nil
	}
	return err
}

// watch runs a client on the user's own terminal until it ends. It tells of each write that lasts as that is found.
func (q *inquiry) watch(client *golang.Client) (writes []golang.Write, err error) {
	q.Stderr.Status("")
	game := exec.CommandContext(q.ctx, client.Path, q.Trailing...)
	game.Env, game.Stdin, game.Stdout, game.Stderr = append(os.Environ(), client.Variable), os.Stdin, q.Stdout.File, os.Stderr
	if cli.JSON.Get(q.Tool) {
		game.Stdout = os.Stderr
	}
	// Ctrl-C reaches the game too, which gets a moment to close its window.
	game.Cancel, game.WaitDelay = func() error { return nil }, 3*time.Second
	ended := make(chan error)
	go func() { ended <- game.Run() }()
	for isRunning := true; isRunning; {
		select {
		case err = <-ended:
			isRunning = false
		case <-time.After(250 * time.Millisecond):
		}
		for _, w := range client.Writes() {
			isSameLine := func(other golang.Write) bool {
				return other.Lines[0].File == w.Lines[0].File && other.Lines[0].Line == w.Lines[0].Line
			}
			switch at := slices.IndexFunc(writes, isSameLine); {
			case at < 0:
				writes = append(writes, w)
			case w.IsLasting && !writes[at].IsLasting:
				writes[at] = w
			default:
				continue
			}
			if w.IsLasting {
				q.Say("found: %s", describeWrite(w))
			}
		}
	}
	if err != nil {
		err = fmt.Errorf("the game failed: %w", err)
	}
	return writes, err
}

func describeWrite(w golang.Write) string {
	var places []string
	for _, l := range w.Lines {
		places = append(places, fmt.Sprintf("%s:%d", cli.NearPath(l.File, "."), l.Line))
	}
	return fmt.Sprintf("%s was written after tick %d, at %s", w.Field, w.Tick, strings.Join(places, ", from "))
}

// blameWrites shows one write with its code, and lists the others. Those that a tick has seen come first.
func (q *inquiry) blameWrites(writes []golang.Write) {
	lasting := slices.DeleteFunc(slices.Clone(writes), func(w golang.Write) bool { return !w.IsLasting })
	writes = append(lasting, slices.DeleteFunc(writes, func(w golang.Write) bool { return w.IsLasting })...)
	q.conclude(diverged, "%s wrote to the state from outside a tick, and a later tick saw the change of %d", text.Plural(len(writes), "line"), len(lasting))
	q.Label = "found"
	for _, w := range writes[1:] {
		if w.IsLasting {
			q.note("%s", describeWrite(w))
		} else {
			q.note("%s, but no tick saw a change", describeWrite(w))
		}
	}
	writes[0].Lines[0].Meaning += fmt.Sprintf(", after tick %d", writes[0].Tick)
	q.setSource(find.Finish(proof.Chain{Lines: writes[0].Lines, Proof: proof.Observed}), ".")
	q.Help = "A peer that does not make the same write falls out of sync. Send a command as input, or work on a copy. If no rule reads the field, leave it out with sim.Skip."
	q.Next = nextStep{"once it is mended, play again", q.again("--play")}
}

// playCommand returns the command for --play. It leaves out the game's arguments, which were those of its tools and not of its client.
func (q *inquiry) playCommand() string {
	words := slices.Concat(q.Self, []string{"--play"})
	if pkg := cmp.Or(packageFlag.Get(q.Tool), q.gameDir); pkg != "" {
		words = append(words, "--package="+pkg)
	}
	return cli.ShellLine(words)
}
