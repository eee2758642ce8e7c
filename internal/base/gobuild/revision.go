package gobuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
)

// A Repository is the user's checkout. Nothing here writes to it.
type Repository struct{ Root string }

// git runs git without the user's hooks, and without the refresh of the index that even its status makes.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-C", dir}, args)...)
	// Under a hook, these would lead a command in the copy back to the user's repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s: %s", args[0], text.LastLine(string(failed.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// list runs a command of git that ends each entry with a zero.
func (r Repository) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := git(ctx, r.Root, append(args, "-z")...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// RepositoryOf returns the repository that has a folder.
func RepositoryOf(ctx context.Context, dir string) (Repository, error) {
	root, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	return Repository{filepath.FromSlash(root)}, err
}

// commitName is strict, because the name comes from a player's file and goes to git.
var commitName = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// Has reports whether the repository has a commit.
func (r Repository) Has(ctx context.Context, commit string) bool {
	if !commitName.MatchString(commit) {
		return false
	}
	_, err := git(ctx, r.Root, "cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// IsAt reports whether a commit is checked out, and whether anything that a build reads has changed since.
func (r Repository) IsAt(ctx context.Context, commit string) (isAt, isEdited bool) {
	head, _ := git(ctx, r.Root, "rev-parse", "HEAD")
	changes, err := r.list(ctx, "status", "--porcelain")
	return head == commit, err != nil || slices.ContainsFunc(changes, func(change string) bool {
		return !strings.HasPrefix(change, "??") || strings.HasSuffix(change, ".go")
	})
}

// Earlier returns up to a number of the latest commits that are not the same as the working tree.
func (r Repository) Earlier(ctx context.Context, most int) []string {
	list, _ := git(ctx, r.Root, "rev-list", "--first-parent", fmt.Sprint("--max-count=", most+1), "HEAD") // A new repository has none.
	commits := strings.Fields(list)
	if _, isEdited := r.IsAt(ctx, ""); !isEdited && len(commits) > 0 {
		commits = commits[1:]
	}
	return commits[:min(len(commits), most)]
}

// surroundingLevels is how many folders above a checkout its relative paths may lead.
const surroundingLevels = 3

// CheckOut makes a copy of a commit under an empty folder, and returns the copy's root.
//
// A build and a game may need more than git has: ignored assets, or a module beside the checkout.
// So links lead to those, where the system allows links.
func (r Repository) CheckOut(ctx context.Context, commit, dir string) (string, error) {
	names := strings.Split(r.Root, string(filepath.Separator))[1:]
	names = names[max(len(names)-surroundingLevels, 0):]
	original := r.Root
	for range names {
		original = filepath.Dir(original)
	}
	for _, name := range names {
		entries, _ := os.ReadDir(original)
		for _, entry := range entries {
			if entry.Name() != name && entry.Name() != ".git" {
				os.Symlink(filepath.Join(original, entry.Name()), filepath.Join(dir, entry.Name()))
			}
		}
		original, dir = filepath.Join(original, name), filepath.Join(dir, name)
		if err := os.Mkdir(dir, 0o700); err != nil {
			return "", err
		}
	}
	return dir, r.clone(ctx, commit, dir)
}

func (r Repository) clone(ctx context.Context, commit, dir string) error {
	if _, err := git(ctx, dir, "clone", "--quiet", "--shared", "--no-checkout", r.Root, "."); err != nil {
		return err
	}
	if _, err := git(ctx, dir, "checkout", "--quiet", "--detach", commit); err != nil {
		return err
	}
	entries, err := Repository{dir}.list(ctx, "ls-files", "--stage")
	for _, entry := range entries {
		facts, path, _ := strings.Cut(entry, "\t")
		submodule := Repository{filepath.Join(r.Root, path)}
		if words := strings.Fields(facts); words[0] == "160000" && submodule.Has(ctx, words[1]) {
			err = cmp.Or(err, submodule.clone(ctx, words[1], filepath.Join(dir, path)))
		}
	}
	ignored, errIgnored := r.list(ctx, "ls-files", "--others", "--directory", "--ignored", "--exclude-standard")
	untracked, errUntracked := r.list(ctx, "ls-files", "--others", "--directory", "--exclude-standard")
	// Go source that is not ignored is work in progress.
	untracked = slices.DeleteFunc(untracked, func(path string) bool { return strings.HasSuffix(path, ".go") })
	// The commit's own files win, and nothing may be made through a link.
	paths := slices.Sorted(slices.Values(slices.Concat(ignored, untracked)))
	for _, path := range paths {
		link := filepath.Join(dir, path)
		if parent, err := filepath.EvalSymlinks(filepath.Dir(link)); err == nil && parent == filepath.Dir(link) {
			os.Symlink(filepath.Join(r.Root, path), link)
		}
	}
	return cmp.Or(err, errIgnored, errUntracked)
}
