// Package lane gives agents somewhere to work that is not the user's checkout:
// pooled git worktrees that can build the project, and from which only what an
// agent may produce is taken out.
package lane

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"flowgate/flow/git"
)

// Options say where a pool's lanes live, and what agents may not change.
type Options struct {
	Dir       string   // outside the repository, and this pool's alone; see DefaultDir
	Owner     string   // marks set-up commands and commits for proc.Sweep
	Protected []string // files and folders whose changes by agents are dropped
	InPlace   bool     // the one lane is the checkout itself, on Branch
	Branch    string
	// Rescued hears of each ref that takes changes out of the checkout.
	Rescued func(ref string)
}

// Pool lends out lanes. It is safe for concurrent use.
type Pool struct {
	repo      *git.Repo
	opts      Options
	protected git.Paths
	prefix    string // starts the names of our lanes, and of git's records of them

	ignored  func() (git.Paths, error) // in the checkout, when first asked
	included func() (git.Paths, error)
	hooks    func() []string

	hooksOrSigning atomic.Bool // git's settings were seen to ask for either

	warmers sync.WaitGroup
	closed  context.Context
	close   context.CancelFunc

	mu      sync.Mutex
	idle    []*worktree     // the most recently used is last
	claimed map[string]bool // the folders of the lanes that this pool has opened
	warming int
	changed chan struct{} // closed, and replaced, when idle or warming changes
}

// DefaultDir is the folder for a spec's lanes, under the user's cache.
func DefaultDir(repo *git.Repo, spec string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = filepath.Join(os.TempDir(), fmt.Sprint("flowgate-", os.Getuid()))
	}
	// A plain, short name: spaces and long paths break scripts' #! lines.
	return filepath.Join(cache, "flowgate", "lanes", digest(repo.Root+"\x00"+spec))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:10] }

// NewPool returns a pool with no lanes yet. Nothing on disk changes.
func NewPool(repo *git.Repo, opts Options) *Pool {
	opts.Dir = resolved(opts.Dir)
	p := &Pool{
		repo: repo, opts: opts, protected: git.NewPaths(opts.Protected...), prefix: "lane-" + digest(opts.Dir) + "-",
		claimed: map[string]bool{}, changed: make(chan struct{}),
	}
	p.closed, p.close = context.WithCancel(context.Background())
	p.ignored = sync.OnceValues(p.findIgnored)
	p.included = sync.OnceValues(p.findIncluded)
	p.hooks = sync.OnceValue(p.findHooks)
	if opts.InPlace {
		p.idle = []*worktree{{dir: repo.Root, pool: p, gitDir: repo.GitDir, git: git.Runner{Dir: repo.Root, Uninterruptible: true}}}
	}
	return p
}

// resolved spells a path as git will, even before it exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// Warm makes lanes at commit in the background, until the pool has n. A lane
// that can't be made is left for Take to report.
func (p *Pool) Warm(ctx context.Context, n int, commit string) {
	if p.opts.InPlace {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.claimed) < n && p.closed.Err() == nil {
		l := p.claimNext()
		p.warming++
		p.warmers.Go(func() {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(p.closed, cancel)()
			err := l.open(ctx)
			if err == nil {
				err = l.Rest(ctx, commit)
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			p.warming--
			if err == nil {
				p.idle = slices.Insert(p.idle, 0, l)
			}
			p.announce()
		})
	}
}

// Take lends the most recently used idle lane, or one that is warming, or else
// a new one. In place it waits for the only one. Call Reset before any work.
func (p *Pool) Take(ctx context.Context) (Lane, error) {
	l, fresh, err := p.next(ctx)
	if err != nil {
		return nil, err
	}
	if fresh {
		if err := l.open(ctx); err != nil {
			return nil, fmt.Errorf("make a lane in %s: %w", p.opts.Dir, err)
		}
	}
	if err := l.lend(); err != nil {
		p.Put(l)
		return nil, err
	}
	return l, nil
}

func (p *Pool) next(ctx context.Context) (l *worktree, fresh bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		switch last := len(p.idle) - 1; {
		case ctx.Err() != nil:
			return nil, false, ctx.Err()
		case p.closed.Err() != nil:
			return nil, false, errors.New("the lanes are closed")
		case last >= 0:
			l, p.idle = p.idle[last], p.idle[:last]
			return l, false, nil
		case p.warming == 0 && !p.opts.InPlace:
			return p.claimNext(), true, nil
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-p.closed.Done():
		}
		p.mu.Lock()
	}
}

func (p *Pool) announce() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// claimNext picks the first name that is free. A lane that an earlier
// coordinator never put back may hold work, so only Adopt and Close touch it.
func (p *Pool) claimNext() *worktree {
	for n := 1; ; n++ {
		if l := p.lane(fmt.Sprint(p.prefix, n)); !p.claimed[l.dir] && !exists(l.dir+lentSuffix) {
			p.claimed[l.dir] = true
			return l
		}
	}
}

func (p *Pool) lane(name string) *worktree {
	dir := filepath.Join(p.opts.Dir, name)
	return &worktree{
		dir: dir, pool: p, gitDir: filepath.Join(p.repo.CommonDir, "worktrees", name),
		git: git.Runner{Dir: dir, Config: laneConfig},
	}
}

// Put gives a lane back, whatever state it is in. Its files may be discarded
// from now on, so a lane that holds a blocked card is not put back.
func (p *Pool) Put(lent Lane) {
	l := lent.(*worktree)
	if !l.InPlace() {
		os.Remove(l.dir + lentSuffix)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, l)
	p.announce()
}

// Adopt takes a lane that an earlier coordinator left at path, with its files
// untouched. Sweep that coordinator's processes first.
func (p *Pool) Adopt(ctx context.Context, path string) (Lane, error) {
	path = resolved(path)
	if p.opts.InPlace && path == p.repo.Root {
		return p.Take(ctx)
	}
	l := p.lane(filepath.Base(path))
	if p.opts.InPlace || l.dir != path || !strings.HasPrefix(filepath.Base(path), p.prefix) {
		return nil, fmt.Errorf("%s is not one of this run's lanes", path)
	}
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("the lane is gone: %w", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.claimed[path] {
		return nil, fmt.Errorf("the lane %s is in use again", path)
	}
	p.claimed[path] = true
	l.loadInstall()
	return l, l.lend()
}

// Close removes the pool's lanes, those of earlier coordinators too, and git's
// records of them. The lanes at the paths in keep stay, for Adopt.
func (p *Pool) Close(_ context.Context, keep []string) error {
	p.mu.Lock()
	p.close()
	p.mu.Unlock()
	p.warmers.Wait()
	names := map[string]bool{}
	for _, dir := range []string{p.opts.Dir, filepath.Join(p.repo.CommonDir, "worktrees")} {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if name, _, _ := strings.Cut(e.Name(), "."); strings.HasPrefix(name, p.prefix) {
				names[name] = true
			}
		}
	}
	errs := make([]error, len(names))
	var removals sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(names)) {
		if l := p.lane(name); slices.ContainsFunc(keep, func(path string) bool { return resolved(path) == l.dir }) {
			errs[i] = l.lend()
		} else {
			removals.Go(func() { errs[i] = l.remove() })
		}
	}
	removals.Wait()
	if len(names) > 0 {
		os.Remove(p.opts.Dir) // only if it is empty
	}
	return errors.Join(errs...)
}
