package lane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/git"
)

// What we know of a lane lies beside it, out of reach of `git clean`.
const (
	lentSuffix    = ".lent"    // it is there from Take until Put
	installSuffix = ".install" // what set-up made
	scratchSuffix = ".scratch" // a folder for our own short-lived files
)

// open readies a lane that this pool hasn't used yet. One that was left on disk
// keeps its dependencies; repair and Reset cure the rest.
func (l *worktree) open(ctx context.Context) error {
	if rel, err := filepath.Rel(l.pool.repo.Root, l.dir); err == nil && filepath.IsLocal(rel) && !l.pool.repo.Ignored(ctx, rel) {
		return errors.New("lanes can't live inside the repository: set XDG_CACHE_HOME to a folder outside it")
	}
	if err := os.MkdirAll(l.pool.opts.Dir, 0o700); err != nil {
		return err
	}
	l.loadInstall()
	return errors.Join(l.pool.dropTornRecords(), l.repair(ctx))
}

// dropTornRecords removes the records of our lanes that git was killed while
// writing: one is enough to make every command that lists worktrees fail.
func (p *Pool) dropTornRecords() error {
	return p.repo.WithWorktrees(func() (err error) {
		records, _ := os.ReadDir(filepath.Join(p.repo.CommonDir, "worktrees"))
		for _, record := range records {
			if dir := p.lane(record.Name()).gitDir; strings.HasPrefix(record.Name(), p.prefix) && text(filepath.Join(dir, "commondir")) == "" {
				err = errors.Join(err, removeAll(dir))
			}
		}
		return err
	})
}

func (l *worktree) lend() error {
	if l.InPlace() {
		// The list must be made before an agent can edit .gitignore.
		_, err := l.pool.ignored()
		return err
	}
	return os.WriteFile(l.dir+lentSuffix, nil, 0o600)
}

// repair makes git work in the lane again, whatever an agent or a SIGKILL did
// to it. The files stay as they are.
func (l *worktree) repair(ctx context.Context) error {
	l.rested = time.Time{}
	if !l.InPlace() {
		if err := errors.Join(l.register(ctx), l.link()); err != nil {
			return err
		}
		for _, lock := range []string{"index.lock", "HEAD.lock"} {
			os.Remove(filepath.Join(l.gitDir, lock))
		}
	}
	return git.Abandon(l.gitDir)
}

// register has git make its record of the worktree, unless there is a whole
// one. Git insists on an empty folder, so it is given a stand-in.
func (l *worktree) register(ctx context.Context) error {
	pointer, want := filepath.Join(l.gitDir, "gitdir"), l.path(".git")+"\n"
	if text(pointer) == want && text(filepath.Join(l.gitDir, "commondir")) != "" && l.head() != "" {
		return nil
	}
	standIn := filepath.Join(l.dir+scratchSuffix, filepath.Base(l.dir))
	defer os.RemoveAll(l.dir + scratchSuffix)
	return l.pool.repo.WithWorktrees(func() error {
		if err := errors.Join(removeAll(l.gitDir), removeAll(standIn)); err != nil {
			return err
		}
		checkout := git.Runner{Dir: l.pool.repo.Root, Config: laneConfig}
		if _, err := checkout.Run(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", standIn, "HEAD"); err != nil {
			return err
		}
		// Linked first, so that a `git worktree prune` never finds it orphaned.
		return errors.Join(l.link(), os.WriteFile(pointer, []byte(want), 0o666))
	})
}

// link points the lane's .git at git's record of it.
func (l *worktree) link() error {
	want := "gitdir: " + l.gitDir + "\n"
	if text(l.path(".git")) == want {
		return nil
	}
	return errors.Join(os.MkdirAll(l.dir, 0o777), removeAll(l.path(".git")), os.WriteFile(l.path(".git"), []byte(want), 0o666))
}

func (l *worktree) remove() error {
	err := l.pool.repo.WithWorktrees(func() error { return removeAll(l.gitDir) })
	err = errors.Join(err, removeAll(l.dir+installSuffix))
	empty(l.dir)
	for _, suffix := range []string{"", scratchSuffix, lentSuffix} {
		err = errors.Join(err, removeAll(l.dir+suffix))
	}
	return err
}

// empty removes what it can of a folder's entries, several at once: deleting is
// mostly waiting for the disk.
func empty(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return // a link leads to what is not ours
	}
	entries, _ := os.ReadDir(dir)
	var removals errgroup.Group
	removals.SetLimit(8)
	for _, e := range entries {
		removals.Go(func() error { return os.RemoveAll(filepath.Join(dir, e.Name())) })
	}
	_ = removals.Wait() // removing the folder reports what is left
}

// text is a file's content, or "" if it can't be read.
func text(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// head is the commit of a detached HEAD, and otherwise something else.
func (l *worktree) head() string { return strings.TrimSpace(text(filepath.Join(l.gitDir, "HEAD"))) }

// moveHead puts HEAD at commit, and leaves the index and the files alone.
func (l *worktree) moveHead(ctx context.Context, commit string) error {
	if l.InPlace() {
		return l.moveBranch(ctx, commit)
	}
	if l.head() == commit {
		return nil
	}
	if git.IsObjectName(l.head()) && git.IsObjectName(commit) {
		// A detached HEAD is this lane's alone, and one line of a fixed length.
		return overwrite(filepath.Join(l.gitDir, "HEAD"), commit+"\n")
	}
	if err := l.giveBackBranch(ctx); err != nil {
		return err
	}
	_, err := l.git.Run(ctx, "update-ref", "--no-deref", "HEAD", commit)
	return err
}

// overwrite never leaves the file empty, as truncating it would.
func overwrite(path, content string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}

// giveBackBranch takes an agent's commits off the run's branch or the default
// one, should it have switched the lane to either. The lane's reflog says where
// the branch was before them.
func (l *worktree) giveBackBranch(ctx context.Context) error {
	branch, attached := strings.CutPrefix(l.head(), "ref: refs/heads/")
	if !attached || branch != l.pool.opts.Branch && !l.pool.repo.IsDefault(ctx, branch) {
		return nil
	}
	var found, left string
	for line := range strings.Lines(text(filepath.Join(l.gitDir, "logs", "HEAD"))) {
		move, reason, _ := strings.Cut(strings.TrimSpace(line), "\t")
		_, move, _ = strings.Cut(move, " ") // old new who when
		left, _, _ = strings.Cut(move, " ")
		if strings.HasPrefix(reason, "checkout: ") && strings.HasSuffix(reason, " to "+branch) || reason == git.Landed {
			found = left
		}
	}
	if tip, _ := l.pool.repo.Tip(ctx, branch); found == "" || found == left || tip != left {
		return nil // untouched, or someone else has moved it since
	}
	_, err := l.git.Run(ctx, "update-ref", "-m", "flowgate: take back an agent's commits", "refs/heads/"+branch, found, left)
	return err
}

// trustIndex undoes what would hide changes from git: an index that is gone or
// broken becomes commit's, and no file stays marked as unchanged.
func (l *worktree) trustIndex(ctx context.Context, commit string) error {
	if l.indexUntouched() {
		return nil
	}
	l.holds = ""
	if l.InPlace() {
		return nil // the marks are the user's
	}
	entries, err := l.git.List(ctx, "ls-files", "-z", "-v")
	if git.ExitCode(err) != 0 || !exists(l.indexFile()) {
		os.Remove(l.indexFile())
		_, err = l.git.Run(ctx, "read-tree", commit)
		return err
	}
	var marked []string
	for _, entry := range entries {
		if tag, name, _ := strings.Cut(entry, " "); tag == "h" || tag == "s" || tag == "S" {
			marked = append(marked, name)
		}
	}
	for _, unmark := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		err = errors.Join(err, l.git.Each(ctx, marked, "update-index", "-z", unmark, "--stdin"))
	}
	return err
}

// storeIndex is store for the tree in the index.
func (l *worktree) storeIndex(ctx context.Context, parent, ref string) (string, error) {
	tree, err := l.git.Run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return l.store(ctx, tree, parent, ref)
}

// store records tree as a commit on parent, under ref, with no hook or signing.
func (l *worktree) store(ctx context.Context, tree, parent, ref string) (string, error) {
	commit, err := l.git.Run(ctx, "commit-tree", "--no-gpg-sign", "-m", "Work in progress", "-p", parent, tree)
	if err != nil {
		return "", err
	}
	return commit, l.setRef(ctx, ref, commit)
}

func (l *worktree) setRef(ctx context.Context, ref, commit string) error {
	if !strings.HasPrefix(ref, "refs/") || strings.HasPrefix(ref, "refs/heads/") {
		return fmt.Errorf("won't store work under %q: it takes a full ref that is no branch", ref)
	}
	// The ref is this coordinator's alone, so a lock on it is a dead one's.
	if filepath.IsLocal(ref) {
		os.Remove(filepath.Join(l.pool.repo.CommonDir, ref+".lock"))
	}
	_, err := l.git.Run(ctx, "update-ref", ref, commit)
	return err
}
