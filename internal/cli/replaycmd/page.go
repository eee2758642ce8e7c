package replaycmd

import (
	"fmt"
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

// A page has this number of ticks unless the flags say otherwise, and two thirds of them before the answer.
const pageTicks = 300

// writePage films the ticks that all the sides have, and writes the page.
func writePage(t *cli.Tool, p *page.Page, sides ...match) error {
	scene := page.SceneFor(t.Filter(), "Choose with --from, --to, --only and --ignore.")
	first, last := uint64(0), uint64(math.MaxUint64)
	for _, m := range sides {
		first, last = max(first, m.First), min(last, m.Last)
		scene.Open = append(scene.Open, m.Open)
	}
	if first > last {
		p.Window = "The windows of the sides have no tick in common, so there are none to move through."
		return cli.InStage("html", safefile.Replace(htmlFlag.Get(t), safefile.Page, p.Write))
	}
	if err := checkTicks(t, first, last); err != nil {
		return err
	}
	before := func(tick, ticks uint64) uint64 { return max(tick, first+ticks) - ticks }
	switch {
	case fromFlag.Given(t):
		scene.First = before(fromFlag.Get(t), 1)
	case toFlag.Given(t):
		scene.First = before(min(toFlag.Get(t), last), pageTicks)
	case p.Report != nil:
		scene.First = before(min(p.Report.Tick+pageTicks/3, last), pageTicks)
	default:
		scene.First = first
	}
	scene.Last = min(toFlag.Or(scene.First+pageTicks).Get(t), last)
	if scene.First > first || scene.Last < last {
		p.Window = fmt.Sprintf("Of the ticks %d to %d, this page has %d to %d. Choose others with --from and --to.", first, last, scene.First, scene.Last)
	}
	if !t.Filter().IsZero() {
		p.Window += " Below the answer, it has only the fields that --only and --ignore keep."
	}
	t.Stderr.Status("filming")
	if err := p.Film(scene); err != nil {
		return play.Rejected(t, cli.InStage("html", err))
	}
	return cli.InStage("html", safefile.Replace(htmlFlag.Get(t), safefile.Page, p.Write))
}
