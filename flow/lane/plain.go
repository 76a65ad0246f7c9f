package lane

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// commitHooks are the hooks that `git commit` can run, and commitSettings what
// else makes it do more than record the index.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-index-change", "reference-transaction"}

const commitSettings = `^(core\.hookspath|commit\.gpgsign|hook\..*)$`

var errNotPlain = errors.New("the commit needs hooks or signing")

// commitPlainly is the short way to a commit, for a repository with no hook to
// run and nothing to sign. No program then looks at the lane's files, so what a
// check has left there can stay. It returns "" if it made no commit, for
// whatever reason: the long way then makes it, or says what is wrong.
func (l *Lane) commitPlainly(ctx context.Context, c Commit) string {
	if l.InPlace() || l.pool.hasHooks() || l.repair(ctx) != nil {
		return ""
	}
	if l.head() != c.Parent || l.holds != c.Work || !l.indexUntouched() {
		return ""
	}
	l.holds = ""
	paths := slices.Collect(maps.Keys(pathsOf(c.Files)))
	// The commit is on no branch, so it can be made while we ask whether it will do.
	var steps errgroup.Group
	steps.Go(func() error { return l.commitIndex(ctx, c, paths) })
	steps.Go(func() error { return errors.Join(l.mustBePlain(ctx), l.mustTrack(ctx, c.Work, paths)) })
	if steps.Wait() != nil {
		return ""
	}
	l.remember(l.head())
	return l.holds
}

func (p *Pool) hasHooks() bool {
	return p.hooksOrSigning.Load() || slices.ContainsFunc(commitHooks, func(name string) bool {
		return exists(filepath.Join(p.repo.CommonDir, "hooks", name))
	})
}

// mustBePlain asks git each time: a tool such as husky may come during the run.
func (l *Lane) mustBePlain(ctx context.Context) error {
	configured, err := l.git.Configured(ctx, commitSettings)
	if configured {
		l.pool.hooksOrSigning.Store(true)
		return errNotPlain
	}
	return err
}

// mustTrack fails for a path that commit lacks, which `git commit --include`
// would pass over in silence.
func (l *Lane) mustTrack(ctx context.Context, commit string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	args := []string{"rev-parse"}
	for _, path := range paths {
		args = append(args, commit+":"+path)
	}
	_, err := l.git.Run(ctx, append(args, "--")...)
	return err
}

// commitIndex commits the index with c's files, which keep their modes whatever
// a check has done to them on disk.
func (l *Lane) commitIndex(ctx context.Context, c Commit, paths []string) error {
	if err := l.write(c.Files); err != nil {
		return err
	}
	args := []string{"commit", "--quiet", "--no-gpg-sign", "--cleanup=verbatim", "--file=-"}
	if len(paths) > 0 {
		args = slices.Concat(args, []string{"--include", "--"}, paths)
	}
	_, err := l.git.With("core.fileMode=false", "gc.auto=0", "maintenance.auto=false").Feed(ctx, verbatim(c.Message), args...)
	return err
}
