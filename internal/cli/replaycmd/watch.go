package replaycmd

import (
	"cmp"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/track/linked"
)

var watchFlag = cli.Text("watch", "a pattern")

var watchMode = cli.Mode{
	Name:   "--watch",
	Chosen: watchFlag.Given,
	Check:  needLog,
	Flags:  logFlags(watchFlag, cli.Only, cli.Ignore, fromFlag, toFlag),
	Help: `  --log LOG --watch PATTERN          print each change of some fields, and
    [--from TICK] [--to TICK]        the step that made it
`,
	Run: watchFields,
}

type changeJSON struct {
	Tick  uint64  `json:"tick"`
	Step  string  `json:"step"`
	Field string  `json:"field"`
	Old   *string `json:"old"`
	New   *string `json:"new"`
}

func watchFields(t *cli.Tool) error {
	m, err := openMatch(t)
	if err != nil {
		return err
	}
	defer m.close()
	if err := checkTicks(t, m.First, m.Last); err != nil {
		return err
	}
	s, err := m.Open()
	if err != nil {
		return play.Stopped(t, "watch", err)
	}
	defer s.Close()

	filter := t.Filter()
	filter.Only = append(watchFlag.All(t), filter.Only...)
	matcher := fields.NewMatcher(filter)
	out := &changePrinter{Tool: t, game: m.game, from: fromFlag.Get(t)}
	progress := t.StreamProgress("watching")
	w := source.Watch{Source: s, Matcher: matcher, From: out.from, To: toFlag.Or(m.Last).Get(t), OnChange: out.print}
	w.OnTick = func(tick *journal.Tick) bool {
		progress(tick.Number-m.First, m.Last-m.First)
		return true
	}
	// A log is played by this program, whose types are known.
	members := linked.Members
	if m.log == nil {
		members = func() []string { return nil }
	}
	if err = cli.InStage("watch", fields.RefuseMisses(s.State().Impossible(matcher, members))); err == nil {
		err = w.Run()
	}
	if err == nil {
		err = cli.InStage("watch", fields.RefuseMisses(matcher.Misses(s.State().Fields())))
	}
	if err != nil && out.count == 0 {
		return play.Stopped(t, "watch", err)
	}
	out.finish()
	if play.FailedTick(err) != nil {
		t.Complain(err)
		return cli.ExitFailure
	}
	return err
}

// A changePrinter streams changes, because there can be millions.
type changePrinter struct {
	*cli.Tool
	game  string
	from  uint64
	count int
}

func (p *changePrinter) print(m source.Moment, c fields.Pair) {
	if m.Tick < p.from {
		return
	}
	p.count++
	name, old, now := c.Path.String(), c.A.String(), c.B.String()
	if !cli.JSON.Get(p.Tool) {
		p.Printf("change tick=%d step=%s field=%s old=%s new=%s\n", m.Tick, text.Word(m.Step), text.Term(name), cmp.Or(old, "-"), cmp.Or(now, "-"))
		return
	}
	separator := ","
	if p.count == 1 {
		separator = p.opening()
	}
	p.Printf("%s%s", separator, cli.EncodeJSON(changeJSON{m.Tick, m.Step, name, cli.OrNull(old), cli.OrNull(now)}))
}

func (p *changePrinter) opening() string {
	return `{"mode":"watch","game":` + cli.EncodeJSON(p.game) + `,"changes":[`
}

func (p *changePrinter) finish() {
	switch asJSON := cli.JSON.Get(p.Tool); {
	case asJSON && p.count == 0:
		p.Printf("%s]}\n", p.opening())
	case asJSON:
		p.Printf("]}\n")
	}
	p.Stdout.Flush()
	if p.count == 0 {
		p.Say("no field that matches has changed in these ticks")
	}
}
