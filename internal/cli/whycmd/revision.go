package whycmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/boxfile"
)

// buildRevision builds the revision that made a box, outside the working tree. It returns nil if
// the working tree is that revision, or if it must do instead. A warning then says so.
func (q *inquiry) buildRevision(pkg string, box boxInfo) *game {
	commit, wasEdited := strings.CutSuffix(box.build.Get(platform.Revision), platform.Edited)
	if commit == "" {
		return nil
	}
	const doubt = "so a difference may come from other code, and not from a desync"
	short := fmt.Sprintf("%.12s", commit)
	dir := gobuild.DirOf(q.ctx, pkg)
	repository, err := gobuild.RepositoryOf(q.ctx, dir)
	if err != nil || !repository.Has(q.ctx, commit) {
		q.warn("%s is of revision %s, which is not here. The working tree is used, %s. Fetch that revision, and run this again", box.path, short, doubt)
		return nil
	}
	if wasEdited {
		q.warn("%s is of revision %s with changes that were not committed (a dirty tree), %s", box.path, short, doubt)
	}
	// The working tree may still have the changes of such a build.
	if isAt, isEdited := repository.IsAt(q.ctx, commit); isAt && (wasEdited || !isEdited) {
		return nil
	}
	q.Stderr.Status("building revision " + short)
	g, err := q.buildCopy(repository, commit, dir)
	if err != nil {
		q.warn("%s is of revision %s, which does not build here: %s. The working tree is used, %s", box.path, short, message(err), doubt)
		return nil
	}
	q.note("the replay, and any source line, is of the box's revision %s, which was built outside the working tree", short)
	return g
}

// guessRevision is for a box that does not say its revision, and parts from a replay for no reason that
// was found. It returns the latest commit that replays more of the box than the working tree does, or nil.
func (q *inquiry) guessRevision(g *game, info boxInfo, box *boxfile.File, ours boxcheck.Result) (*game, boxcheck.Result) {
	const mostCommits = 4
	// An alarm soon after shows that the peers did part there.
	const longestDelay = 600
	isConfirmed := box.Alarm != nil && box.Alarm.Tick <= ours.Report.Tick+longestDelay
	if g.Builder == nil || info.build.Get(platform.Revision) != "" || isConfirmed || ours.Report.Cause != explain.Live {
		return nil, ours
	}
	dir := gobuild.DirOf(q.ctx, cmp.Or(packageFlag.Get(q.Tool), g.Builder.WorkDir))
	repository, err := gobuild.RepositoryOf(q.ctx, dir)
	if err != nil {
		return nil, ours
	}
	for _, commit := range repository.Earlier(q.ctx, mostCommits) {
		q.Stderr.Status(fmt.Sprintf("building revision %.12s", commit))
		earlier, err := q.buildCopy(repository, commit, dir)
		if err != nil || q.checkFits(earlier, info) != nil {
			continue
		}
		if result, err := q.replay(earlier, box); err == nil && (result.Report == nil || result.Report.Tick > ours.Report.Tick) {
			q.warn("%s does not say its revision. The working tree parts from it in tick %d and revision %.12s does not, so that one is used", info.path, ours.Report.Tick, commit)
			return earlier, result
		}
	}
	q.note("the box does not say its revision, so the difference may come from other code")
	return nil, ours
}

// buildCopy builds the package in a folder of a repository, as a commit has it.
func (q *inquiry) buildCopy(repository gobuild.Repository, commit, dir string) (*game, error) {
	scratch, err := os.MkdirTemp(q.scratch, "revision")
	if err == nil {
		scratch, err = filepath.EvalSymlinks(scratch)
	}
	if err != nil {
		return nil, err
	}
	root, err := repository.CheckOut(q.ctx, commit, scratch)
	if err != nil {
		return nil, err
	}
	g, err := q.buildPackage(filepath.Join(root, cli.NearPath(dir, repository.Root)))
	if err != nil {
		return nil, err
	}
	// The game must find that revision's data files too.
	here := cli.NearPath(".", repository.Root)
	if _, err := os.Stat(filepath.Join(root, here)); err == nil && !filepath.IsAbs(here) {
		g.Dir = filepath.Join(root, here)
	}
	g.root = cmp.Or(g.Dir, root)
	return g, nil
}
