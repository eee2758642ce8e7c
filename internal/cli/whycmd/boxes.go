package whycmd

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/find"
	"github.com/laige-go/laige/internal/page"
	"github.com/laige-go/laige/internal/protocol"
)

// mostPeers is the most boxes that are taken for those of one match.
const mostPeers = 16

// explainBoxes chooses between one box, the peers of one match, and a heap of reports.
func (q *inquiry) explainBoxes() error {
	q.keepOneGame()
	q.Game = q.boxes[0].game
	isOneMatch := len(q.boxes) <= mostPeers && !slices.ContainsFunc(q.boxes, func(b boxInfo) bool { return b.seed != q.boxes[0].seed })
	switch {
	case len(q.boxes) == 1:
		return q.explainOne(q.boxes[0])
	case isOneMatch && !q.hasFolder:
		return q.explainPeers()
	}
	return q.explainReports(isOneMatch)
}

// keepOneGame passes over the boxes of other games than the one at hand, or than that of most boxes.
func (q *inquiry) keepOneGame() {
	gameOf := func(b boxInfo) string { return b.game }
	name := commonest(q.boxes, gameOf)
	if slices.ContainsFunc(q.boxes, func(b boxInfo) bool { return b.game != name }) {
		if ours := q.boxesOfGameAtHand(); len(ours) > 0 {
			name = commonest(ours, gameOf)
		}
	}
	q.boxes = slices.DeleteFunc(q.boxes, func(b boxInfo) bool {
		if b.game != name {
			q.warn("%s is passed over: it is of another game, %q, and not of %q", b.path, b.game, name)
		}
		return b.game != name
	})
}

// boxesOfGameAtHand returns those that the game can replay, as it is in the working tree.
func (q *inquiry) boxesOfGameAtHand() (ours []boxInfo) {
	g, err := q.openGame(nil)
	if q.Next = (nextStep{}); err != nil {
		return nil
	}
	fits := map[string]bool{}
	for _, info := range q.boxes {
		if _, isKnown := fits[info.game]; !isKnown {
			g.Scenario.Args = q.Trailing
			fits[info.game] = q.checkFits(g, info) == nil
		}
		if fits[info.game] {
			ours = append(ours, info)
		}
	}
	return ours
}

func (q *inquiry) open(info boxInfo) (*boxfile.File, error) {
	box, err := boxfile.Open(info.path, 0)
	if err == nil {
		q.atEnd(box.Close)
	}
	return box, err
}

// gameFor returns the game that can replay a box. If there is none it returns nil, and the answer says what one would add.
func (q *inquiry) gameFor(info boxInfo) (*game, error) {
	g, err := q.openGame(&info)
	if err == nil {
		err = q.checkFits(g, info)
	}
	isNamed := len(givenGameFlags(q.Tool)) > 0 || q.gameDir != ""
	switch {
	case err == nil:
		return g, nil
	case q.ctx.Err() != nil || (isNamed && len(q.boxes) == 1):
		return nil, err
	case err != errNoGame:
		q.warn("the game is not used: %s", message(err))
	}
	q.note("with the game at hand, a replay would show which side is at fault")
	if q.Next.Command == "" {
		flag := "--package=PATH/TO/GAME"
		if !info.build.IsGo() {
			flag = "--run=SCENARIO"
		}
		q.Next = nextStep{"name the game", cli.ShellLine(q.Self, []string{flag}, q.Operands)}
	}
	return nil, nil
}

// checkFits starts the game as the box had it.
func (q *inquiry) checkFits(g *game, info boxInfo) error {
	box, err := boxfile.Open(info.path, 0)
	if err != nil {
		return err
	}
	defer box.Close()
	try := func() error {
		return q.drive(q.program(g).ForBox(box), func(e protocol.Player) error { return boxcheck.CheckFits(e, box) })
	}
	// A program of several games takes the name of one. Only a word is passed on, since it comes from a player's file.
	if !info.build.IsGo() || !gameName.MatchString(info.game) {
		return try()
	}
	return g.tryArguments(try, slices.Concat([]string{info.game}, g.Scenario.Args))
}

var gameName = regexp.MustCompile(`^\pL[\pL\pN_ .-]*$`)

func (q *inquiry) boxOptions(work string) boxcheck.Options {
	return boxcheck.Options{Limit: listedFields, Progress: q.Stderr.Progress(work)}
}

// replay holds a box against the game. A log is used if the box does not do without.
func (q *inquiry) replay(g *game, box *boxfile.File) (boxcheck.Result, error) {
	program := q.program(g).ForBox(box)
	program.Stderr = nil
	opts := q.boxOptions("replaying " + box.Path)
	result, err := boxcheck.Check(box, program.Repeatedly(q.ctx), opts)
	for _, log := range q.logs {
		if errors.Is(err, fault.GiveLog) && log.Start() == nil && log.Identity().Seed == box.Schema.Config().Seed {
			opts.Log = &boxcheck.Log{Inputs: log.Inputs(), Ticks: log.Frames()}
			result, err = boxcheck.Check(box, program.Repeatedly(q.ctx), opts)
		}
	}
	if errors.Is(err, fault.GiveLog) {
		err = errors.New(strings.Replace(message(err), " (--log)", "", 1))
	}
	return result, err
}

func (q *inquiry) explainOne(info boxInfo) error {
	box, err := q.open(info)
	if err != nil {
		return err
	}
	g, err := q.gameFor(info)
	if err != nil {
		return err
	}
	if g == nil {
		return q.describeAlone(box)
	}
	result, err := q.replay(g, box)
	if err != nil {
		return err
	}
	before := q.answer
	q.explainReplay(g, box, result)
	if result.Report == nil || len(q.Source.Lines) > 0 || boxcheck.IsWrite(result.Report.Step) {
		return nil
	}
	if earlier, better := q.guessRevision(g, info, box, result); earlier != nil {
		before.Warnings = q.Warnings
		q.answer = before
		q.explainReplay(earlier, box, better)
	}
	return nil
}

// describeAlone says all that one box shows.
func (q *inquiry) describeAlone(box *boxfile.File) error {
	result, err := boxcheck.Alone(box, q.boxOptions("reading "+box.Path))
	switch {
	case err != nil:
		return err
	case result.Report != nil:
		q.setReport("the state in "+box.Path+" changed", result.Report, "before", "after")
		q.takeMarks(result)
	case box.Alarm != nil:
		q.conclude(diverged, "the checksum of %s differed from that of a peer at tick %d", box.Path, box.Alarm.Tick)
		q.note("that peer's box would add the step and the fields")
	default:
		q.conclude(noVerdict, "%s has no sign of a desync, but only a replay or a peer's box can check it", box.Path)
	}
	q.setBoxes(box)
	if box.Alarm != nil && result.Report != nil {
		q.note("a peer's checksum differed at tick %d", box.Alarm.Tick)
	}
	q.noteOnBox(box, result)
	q.note("the box is of the game %q, and has the ticks %d to %d step by step", box.Schema.Game, box.First, box.Last)
	q.note("its build: %s", listFacts(box.Build))
	if len(box.Notes) > 0 {
		q.note("its notes: %s", listFacts(box.Notes))
	}
	return nil
}

func listFacts(facts []platform.Fact) string {
	var words []string
	for _, fact := range facts {
		words = append(words, text.Word(fact.Name)+"="+text.Word(fact.Value))
	}
	return strings.Join(words, " ")
}

// noteOnBox adds what a check has to say besides its verdict.
func (q *inquiry) noteOnBox(box *boxfile.File, r boxcheck.Result) {
	for _, remark := range slices.Concat(r.Layouts, r.Remarks) {
		// With the game at hand, the answer has the result of the sync test instead.
		if remark != advice.VocabularyOf(box.Schema).FirstSuspect || q.Source.Proof == "" {
			q.note("%s", remark)
		}
	}
	if box.Failure != "" {
		q.note("the game of %s ended in a failure: %s", box.Path, box.Failure)
	}
	if r.Report == nil {
		return
	}
	var differences []string
	for _, d := range slices.Concat(r.Builds, r.Notes) {
		// A build may not know its revision, or may count a stray file as an edit.
		isSameCode := d.A == "" || d.B == "" || strings.TrimSuffix(d.A, platform.Edited) == strings.TrimSuffix(d.B, platform.Edited)
		if d.Name != platform.Version && (d.Name != platform.Revision || !isSameCode) {
			differences = append(differences, explain.Field(d).String())
		}
	}
	if len(differences) > 0 {
		q.note("the sides also differ in: %s", strings.Join(differences, ", "))
	}
	if len(r.Later) > 0 && len(q.Report.Fields) == 0 {
		q.note("by tick %d, where the window opens, the fields that differ include %v", r.First, r.Later)
	}
}

// explainReplay answers with the check of a box against the game.
func (q *inquiry) explainReplay(g *game, box *boxfile.File, r boxcheck.Result) {
	if r.Report == nil {
		q.conclude(agreed, "%s agrees with a replay of its match", box.Path)
		q.noteOnBox(box, r)
		q.Next = nextStep{"give the other player's box, or check the game itself", q.again()}
		return
	}
	q.setReport(box.Path+" parts from a replay", r.Report, "a replay here", box.Path)
	program := q.program(g).ForBox(box)
	program.Stderr = nil
	q.scene = func() (page.Scene, error) { return page.OfReplay(box, r, program.Repeatedly(q.ctx)) }
	q.findLines(g, locate.Job{Sides: [2]locate.Side{*g.Side}, Box: &locate.BoxEvidence{File: box, Result: r}})
	q.noteOnBox(box, r)
	q.Next = nextStep{"once it is mended, run every check on the game", q.again()}
	if q.Source.Proof == proof.None && boxcheck.IsWrite(r.Report.Step) && g.Builder != nil {
		q.Next = nextStep{"play the client with probes, and do what the player did", q.playCommand()}
	}
	if q.Source.Proof != proof.Observed && q.Source.Proof != proof.Experiment {
		q.recreate(g, box, r)
	}
}

// takeMarks adds the lines that boxes give without the game.
func (q *inquiry) takeMarks(r boxcheck.Result) {
	if len(r.Source.Lines) > 0 {
		q.setSource(find.WithCode(r.Source, locate.Side{}), ".")
	}
}
