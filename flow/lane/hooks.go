package lane

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowgate/flow/git"
	"flowgate/flow/proc"
)

const commitLimit = 10 * time.Minute

// findHooks returns the setting that makes a lane run the checkout's hooks. A
// relative hooksPath may name an ignored folder, as husky's does.
func (p *Pool) findHooks() []string {
	dir := p.repo.Config(context.Background(), "core.hooksPath")
	if dir == "" || filepath.IsAbs(dir) || p.opts.InPlace {
		return nil
	}
	return []string{"-c", "core.hooksPath=" + filepath.Join(p.repo.Root, dir)}
}

// commit runs `git commit` on the index, with more settings and options.
func (l *worktree) commit(ctx context.Context, message string, settings []string, options ...string) error {
	var output proc.Excerpt
	cmd := proc.Cmd{
		Args: slices.Concat(
			[]string{"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, l.pool.hooks(), settings,
			[]string{"commit", "--quiet", "--allow-empty", "--cleanup=verbatim", "--file=-"}, options),
		Dir: l.dir, Env: append(git.Environ(), l.Env()...),
		Stdin:  strings.NewReader(verbatim(message)),
		Stdout: &output, Stderr: &output, Timeout: commitLimit, Owner: l.pool.opts.Owner,
	}
	if l.InPlace() {
		ctx, cmd.Owner = context.WithoutCancel(ctx), "" // it changes the user's checkout
	}
	result, err := proc.Run(ctx, cmd)
	said := strings.TrimSpace(output.String())
	switch {
	case err != nil:
		return err
	case result.TimedOut:
		return fmt.Errorf("git commit took over %v: a hook or the signing program is stuck, perhaps asking for input\n%s", commitLimit, said)
	case result.Exit == 0:
		return nil
	case result.Exit == 1 && strings.TrimSpace(message) != "":
		return &HookRefused{Output: said}
	// Git's words may be translated; the setting is not.
	case result.Exit == 128 && (slices.Contains(options, sign) || l.signingFails(ctx)):
		return &SigningFailed{Output: said}
	}
	return fmt.Errorf("git commit: %s", said)
}

const sign = "--gpg-sign"

// signingFails reports whether commits are to be signed, and a bare one can't be.
func (l *worktree) signingFails(ctx context.Context) bool {
	if on, _ := l.git.Run(ctx, "config", "--type=bool", "commit.gpgsign"); on != "true" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, err := l.git.Run(ctx, "commit-tree", sign, "-m", "Try signing", "HEAD^{tree}")
	return err != nil
}

// stageFixes stages what a refusing hook changed, and reports whether it did.
func (l *worktree) stageFixes(ctx context.Context, c Commit, tree string) bool {
	entries, err := l.scan(ctx)
	ours := pathsOf(c.Files)
	overlay := pathsOf(l.overlay)
	var fixed []string
	for _, e := range entries {
		theirs := !overlay[e.Path] && !l.pool.protected.Covers(e.Path)
		if e.Unstaged && (theirs || ours[e.Path] && !l.InPlace()) {
			fixed = append(fixed, e.Path)
		}
	}
	if err != nil || l.stage(ctx, fixed) != nil {
		return false
	}
	after, err := l.git.Run(ctx, "write-tree")
	return err == nil && after != tree
}

// blame finds out whether the hooks refuse without the work as well. Signing is
// made to fail, which stops git after the hooks and before there is a commit.
func (l *worktree) blame(ctx context.Context, c Commit, refusal *HookRefused) error {
	if err := l.reset(ctx, Tree{Base: c.Parent, Overlay: l.overlay}); err != nil {
		return err
	}
	err := l.commit(ctx, c.Message, []string{"-c", "gpg.format=openpgp", "-c", "gpg.openpgp.program=false"}, sign)
	_, refusal.Already = errors.AsType[*HookRefused](err)
	return l.reset(ctx, Tree{c.Parent, c.Work, l.overlay})
}

// inspect looks at the commit just made, which should have tree. A hook may
// have changed it, but not by staging what must stay out of commits.
func (l *worktree) inspect(ctx context.Context, c Commit, tree string) (Committed, error) {
	out, err := l.git.Run(ctx, "rev-parse", "HEAD", "HEAD^{tree}")
	if err != nil {
		return Committed{}, err
	}
	sha, got, _ := strings.Cut(out, "\n")
	if got == tree {
		// A post-commit hook can change the index, but then the next scan says so.
		l.remember(sha)
		return Committed{SHA: sha}, nil
	}
	swept, err := l.sweptIn(ctx, c, tree, sha)
	if err != nil {
		return Committed{}, err
	}
	if len(swept) == 0 {
		return Committed{SHA: sha, Reformatted: true}, l.checkOut(ctx, sha, sha)
	}
	if err := l.restage(ctx, tree, swept); err != nil {
		return Committed{}, err
	}
	message, err := l.git.Run(ctx, "log", "-1", "--no-show-signature", "--format=%B", sha, "--")
	if err == nil {
		err = l.commit(ctx, message, []string{"-c", "core.hooksPath=/dev/null"}, "--amend")
	}
	if err != nil {
		return Committed{}, err
	}
	return l.inspect(ctx, c, tree)
}

func (l *worktree) sweptIn(ctx context.Context, c Commit, tree, sha string) ([]string, error) {
	diff, err := l.pool.repo.Changes(ctx, tree, sha, 0)
	if err != nil {
		return nil, err
	}
	sorter, err := l.newSorter(c.Work)
	ours, swept := pathsOf(c.Files), git.Paths{}
	for _, f := range diff.Files {
		if barred := sorter.barred(ctx, git.Entry{Path: f.Path, New: f.Status == git.Added}); barred != "" && (!ours[f.Path] || l.InPlace()) {
			swept[barred] = true
		}
	}
	return slices.Collect(maps.Keys(swept)), err
}
