package replaycmd

import (
	"math"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/page"
)

var htmlFlag = cli.Path("html")

// pageFlags are shared by every mode that can write a page.
var pageFlags = []cli.Flag{htmlFlag, fromFlag, toFlag, cli.Only, cli.Ignore}

var pageMode = cli.Mode{
	Name:   "--html",
	Chosen: htmlFlag.Given,
	Check:  needLog,
	Flags:  play.GameFlags(append([]cli.Flag{play.Log, cli.Seed}, pageFlags...)...),
	Help: `  --log LOG --html FILE              write a page to move through the ticks;
    [--from TICK] [--to TICK]        also with --diff and --explain
`,
	Run: showMatch,
}

// checkPage refuses flags that would only narrow a page, if none is written. They
// would look as if they narrowed the verdict.
func checkPage(t *cli.Tool, inputs ...string) error {
	if !htmlFlag.Given(t) && (fromFlag.Given(t) || toFlag.Given(t) || !t.Filter().IsZero()) {
		return t.UsageError("here --from, --to, --only and --ignore narrow the page, and not the verdict, so they need --html")
	}
	return t.ProtectOutput(htmlFlag, safefile.Page, inputs...)
}

func showMatch(t *cli.Tool) error {
	if err := checkPage(t, play.Log.Get(t), play.ConfigPath(t)); err != nil {
		return err
	}
	m, err := openMatch(t)
	if err != nil {
		return err
	}
	defer m.close()
	p := &page.Page{Game: m.game, Sides: []string{play.Log.Get(t)}, Fine: true}
	if m.log != nil {
		p.Tables = []page.Table{page.Identities(m.log)}
	}
	if err := writePage(t, p, m); err != nil {
		return err
	}
	t.Say("wrote %s", htmlFlag.Get(t))
	return nil
}

// writePage films the ticks that all the sides have, and writes the page.
func writePage(t *cli.Tool, p *page.Page, sides ...match) error {
	scene := page.Scene{Filter: t.Filter(), Narrow: "Choose with --from, --to, --only and --ignore."}
	first, last := uint64(0), uint64(math.MaxUint64)
	for _, m := range sides {
		first, last = max(first, m.First), min(last, m.Last)
		scene.Sides = append(scene.Sides, m.Match)
	}
	if err := checkTicks(t, first, last); err != nil && first <= last {
		return err
	}
	if fromFlag.Given(t) {
		scene.From = new(fromFlag.Get(t))
	}
	if toFlag.Given(t) {
		scene.To = new(toFlag.Get(t))
	}
	t.Stderr.Status("filming")
	if err := p.Film(scene); err != nil {
		return play.Rejected(t, cli.InStage("html", err))
	}
	return cli.InStage("html", p.Save(htmlFlag.Get(t)))
}
