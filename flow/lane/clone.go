package lane

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"flowgate/flow/git"
)

// gitDirSuffix names the folder beside a clone that holds our own index of it.
const gitDirSuffix = ".git"

// clone is a private clone: its .git belongs to whoever works there, and is
// replaced at each reset. It shares only the user's objects, and only to read them.
type clone struct {
	folder
	pool    *Pool
	kind    Kind
	warming sync.WaitGroup

	tree       Tree // as last reset
	submodules []submodule
	install    install
	built      string // the work that a build last passed on, and then its command
}

func newClone(p *Pool, kind Kind, dir string) *clone {
	l := &clone{folder: newFolder(p.repo, dir, dir+gitDirSuffix), pool: p, kind: kind}
	l.loadInstall()
	return l
}

func (l *clone) Private() bool { return true }

func (l *clone) Reset(ctx context.Context, t Tree) error {
	t.Work = cmp.Or(t.Work, t.Base)
	l.tree = t
	err := l.noticeLockfiles()
	if err == nil {
		err = l.restore(ctx, t.Keep)
	}
	if err != nil && ctx.Err() == nil {
		// What was done in the lane may be more than git can undo, such as a folder made read-only.
		if err = l.discard(); err == nil {
			err = l.restore(ctx, t.Keep)
		}
	}
	if err != nil {
		return fmt.Errorf("reset the lane %s: %w", l.dir, err)
	}
	return nil
}

// discard empties the lane's place. Its files are moved first, as some may belong
// to another user, such as a container's, and be impossible to delete.
func (l *clone) discard() error {
	l.install, l.built = install{}, ""
	aside := l.dir + "-discarded-" + rand.Text()
	if os.Rename(l.dir, aside) == nil {
		_ = removeAll(aside) // the pool's Close tries again, and reports
	}
	return l.remove()
}

// wiped reports whether the lane was deleted since its last reset.
func (l *clone) wiped() bool { return !exists(l.indexFile()) || !exists(l.dir) }

// restore puts the files and the lane's repository as l.tree says.
func (l *clone) restore(ctx context.Context, keep Keep) error {
	template, err := l.pool.template()
	if err != nil {
		return err
	}
	included, err := l.pool.included()
	if err != nil {
		return err
	}
	if !isDir(l.path(".git")) {
		l.built = ""
	}
	if err := l.checkOut(ctx, l.tree.Work); err != nil {
		return err
	}
	if template.sparse {
		if err := l.widen(ctx); err != nil {
			return err
		}
	}
	kept := l.made()
	maps.Copy(kept, included)
	if err := l.removeUntracked(ctx, keep, kept); err != nil {
		return err
	}
	if l.submodules, err = checkOutSubmodules(ctx, l.folder, keep); err != nil {
		return err
	}
	return errors.Join(writeFiles(l.dir, l.tree.Overlay), template.create(l.path(".git"), l.tree.Base, l.indexFile()))
}

// widen adds the spec's own work to a sparse checkout, where that is outside the user's patterns.
func (l *clone) widen(ctx context.Context) error {
	diff, err := l.repo.Changes(ctx, cmp.Or(l.pool.opts.Since, l.tree.Base), l.tree.Work, 0)
	if err != nil {
		return err
	}
	var paths []string
	for _, change := range diff.Files {
		if change.Status != git.Deleted && !exists(l.path(change.Path)) {
			paths = append(paths, change.Path)
		}
	}
	return errors.Join(
		l.git.Each(ctx, paths, "update-index", "--no-skip-worktree", "-z", "--stdin"),
		l.git.Each(ctx, paths, "checkout-index", "--force", "--index", "-z", "--stdin"),
	)
}

// adopt takes over a lane that was given work, and has been changed since.
func (l *clone) adopt(ctx context.Context, work string) (err error) {
	l.tree = Tree{Work: work}
	if err := l.readIndex(ctx, work); err != nil {
		return err
	}
	l.submodules, err = findSubmodules(ctx, l.folder)
	return err
}

func (l *clone) Changed(ctx context.Context) (bool, error) {
	if l.wiped() {
		return true, nil
	}
	entries, err := l.scan(ctx)
	f := l.filter()
	return slices.ContainsFunc(entries, func(e git.Entry) bool {
		counts := !e.Ignored || l.kind == Fresh && !l.isCache(e.Path)
		return counts && !f.drops(ctx, e.Path, e.New)
	}), err
}

func (l *clone) Save(ctx context.Context, base, ref string) (Saved, error) {
	if l.wiped() {
		return Saved{}, ErrWiped
	}
	forced, err := l.askRepository(ctx, base)
	if err != nil {
		return Saved{}, err
	}
	var saved Saved
	if saved.Submodules, err = l.stageSubmodules(ctx); err != nil {
		return Saved{}, err
	}
	tree, ignored, err := l.filter().stageChanges(ctx, forced)
	if err != nil {
		return Saved{}, fmt.Errorf("save the lane's work: %w", err)
	}
	saved.Ignored = ignored
	if saved.Commit, err = l.repo.Store(ctx, tree, base, ref); err != nil {
		return Saved{}, err
	}
	l.tree.Work = saved.Commit
	return saved, l.setHead(saved.Commit)
}

// askRepository makes sure that the lane's history still holds base, and lists
// the ignored files that its index has, as after `git add --force`.
func (l *clone) askRepository(ctx context.Context, base string) (forced []string, err error) {
	if strings.HasPrefix(text(l.path(".git")), "gitdir: ") && l.tree.Base == "" {
		return nil, nil // an adopted lane of a stored run, which was a git worktree
	}
	template, err := l.pool.template()
	if err != nil {
		return nil, err
	}
	own, err := template.open(l.path(".git"), l.dir)
	if err != nil {
		return nil, err
	}
	if _, err := own.Run(ctx, "merge-base", "--is-ancestor", base, "HEAD"); err != nil {
		return nil, cmp.Or(ctx.Err(), ErrVoid)
	}
	forced, _ = listForced(ctx, own) // a broken index forces nothing
	return forced, nil
}

func listForced(ctx context.Context, own git.Runner) ([]string, error) {
	return own.List(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
}

func (l *clone) filter() *filter {
	local := l.made()
	included, _ := l.pool.included() // Reset has reported a failure
	maps.Copy(local, included)
	protected := pathsOf(l.tree.Overlay)
	maps.Copy(protected, git.NewPaths(l.pool.opts.Protected()...))
	return &filter{folder: l.folder, work: l.tree.Work, protected: protected, local: local}
}

func (l *clone) RunHooks(ctx context.Context, h Hooks) (Hooked, error) {
	template, err := l.pool.template()
	if err != nil {
		return Hooked{}, err
	}
	f := l.filter()
	for _, name := range h.Own {
		delete(f.protected, name)
	}
	hooked, err := h.commit(ctx, f, template, l.path(".git"))
	if err != nil && l.wiped() {
		return Hooked{}, ErrWiped
	}
	return hooked, err
}

func (l *clone) remove() error {
	return errors.Join(removeAll(l.dir+installSuffix), removeAll(l.gitDir), removeAll(l.dir))
}
