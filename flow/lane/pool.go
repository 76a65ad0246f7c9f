package lane

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/git"
)

// Options say where a pool's lanes live, and what agents may not change.
type Options struct {
	Dir        string // outside the repository, and this pool's alone; see DefaultDir
	Branch     string // the spec's; each lane has a branch of that name
	Since      string // the commit at which the spec began
	Subproject string // the folder of the spec's project, if that is not the whole repository
	// Protected lists the files and folders whose changes by agents are dropped.
	Protected func() []string
	// Rescued is told of each ref that takes changes out of the checkout.
	Rescued func(ref string)
}

// Kind says what a lane is for. A lane keeps its kind for life, so no agent has
// ever worked in a lane that proves something.
type Kind string

// The kinds.
const (
	ForAgents Kind = "lane"
	ForProof  Kind = "proof"
	Fresh     Kind = "fresh" // for proof, and never used before
)

// Pool lends out lanes. It is safe for concurrent use.
type Pool struct {
	repo     *git.Repo
	opts     Options
	checkout *inPlace

	// What the checkout had when it was first asked.
	ignored  func() (git.Paths, error)
	included func() (git.Paths, error)
	template func() (*template, error)

	background sync.WaitGroup

	mu      sync.Mutex
	idle    map[Kind][]*clone // the most recently used is last
	claimed map[string]bool   // the folders of all the lanes that this pool has named
	secrets []Secret          // see IncludedValues
	seen    map[Secret]bool
	public  map[string]bool // see committed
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
	if opts.Protected == nil {
		opts.Protected = func() []string { return nil }
	}
	p := &Pool{
		repo: repo, opts: opts,
		idle: map[Kind][]*clone{}, claimed: map[string]bool{}, seen: map[Secret]bool{}, public: map[string]bool{},
	}
	p.ignored = sync.OnceValues(p.findIgnored)
	p.included = sync.OnceValues(p.findIncluded)
	p.template = sync.OnceValues(func() (*template, error) {
		if rel, err := filepath.Rel(repo.Root, opts.Dir); err == nil && filepath.IsLocal(rel) && !repo.Ignored(context.Background(), rel) {
			return nil, errors.New("lanes can't live inside the repository: set XDG_CACHE_HOME to a folder outside it")
		}
		return readTemplate(context.Background(), repo, opts.Branch)
	})
	p.checkout = newInPlace(p)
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

// Checkout is the lane of an in-place run. Its callers must take turns.
func (p *Pool) Checkout() Lane { return p.checkout }

// Take lends the most recently used idle lane of a kind, or else a new one. Call Reset before any work.
func (p *Pool) Take(kind Kind) Lane {
	p.mu.Lock()
	idle := p.idle[kind]
	if len(idle) == 0 {
		defer p.mu.Unlock()
		return p.claim(kind)
	}
	l := idle[len(idle)-1]
	p.idle[kind] = idle[:len(idle)-1]
	p.mu.Unlock()
	l.warming.Wait()
	return l
}

// claim names a new lane. One that an earlier coordinator left on disk keeps its set-up.
func (p *Pool) claim(kind Kind) *clone {
	for n := 1; ; n++ {
		dir := filepath.Join(p.opts.Dir, fmt.Sprintf("%s-%d", kind, n))
		if !p.claimed[dir] && (kind != Fresh || !exists(dir) && !exists(dir+gitDirSuffix)) {
			p.claimed[dir] = true
			return newClone(p, kind, dir)
		}
	}
}

// Put gives a lane back, whatever state it is in. Its files may be discarded
// from now on, so a lane that holds a blocked card is not put back.
func (p *Pool) Put(lent Lane) {
	l, ok := lent.(*clone)
	switch {
	case !ok:
	case l.kind == Fresh || filepath.Dir(l.dir) != p.opts.Dir:
		p.background.Go(func() {
			_ = l.remove() // Close tries again, and reports
			if dir := filepath.Dir(l.dir); dir != p.opts.Dir {
				os.Remove(dir) // only if it is empty
			}
		})
	default:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle[l.kind] = append(p.idle[l.kind], l)
	}
}

// With lends use a private lane for an agent, in the state t and with no set-up.
func (p *Pool) With(ctx context.Context, t Tree, use func(Lane) error) error {
	l := p.Take(ForAgents)
	defer p.Put(l)
	if err := l.Reset(ctx, t); err != nil {
		return err
	}
	return use(l)
}

// Warm checks a commit out in the background, until n lanes for agents are idle.
func (p *Pool) Warm(ctx context.Context, n int, commit string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle[ForAgents]) < n {
		l := p.claim(ForAgents)
		l.warming.Add(1)
		p.background.Go(func() {
			defer l.warming.Done()
			_ = l.Reset(ctx, Tree{Base: commit}) // its taker resets it again, and reports
		})
		p.idle[ForAgents] = slices.Insert(p.idle[ForAgents], 0, l)
	}
}

// Adopt takes the lane that an earlier coordinator left at path, with its files
// untouched. It was last reset to t.
func (p *Pool) Adopt(ctx context.Context, path string, t Tree) (Lane, error) {
	if path = resolved(path); path == p.repo.Root {
		return p.checkout, p.checkout.adopt(ctx, t)
	}
	// A lane in another pool's folder is this run's own, from before its repository was moved.
	if !strings.HasPrefix(filepath.Base(path), string(ForAgents)) || filepath.Base(filepath.Dir(filepath.Dir(path))) != "lanes" {
		return nil, fmt.Errorf("%s is not one of this run's lanes", path)
	}
	if !exists(filepath.Join(path, ".git")) {
		return nil, ErrWiped
	}
	p.mu.Lock()
	taken := p.claimed[path]
	p.claimed[path] = true
	p.mu.Unlock()
	if taken {
		return nil, fmt.Errorf("the lane %s is in use again", path)
	}
	l := newClone(p, ForAgents, path)
	return l, l.adopt(ctx, t.Work)
}

// Close removes the pool's lanes, and those of earlier coordinators. The lanes at the paths in keep stay, for Adopt.
func (p *Pool) Close(keep []string) error {
	p.background.Wait()
	kept := map[string]bool{}
	for _, path := range keep {
		kept[filepath.Base(path)] = true
	}
	var removals errgroup.Group
	entries, _ := os.ReadDir(p.opts.Dir)
	for _, e := range entries {
		if name, _, _ := strings.Cut(e.Name(), "."); !kept[name] {
			removals.Go(func() error { return removeAll(filepath.Join(p.opts.Dir, e.Name())) })
		}
	}
	err := removals.Wait()
	os.Remove(p.opts.Dir) // only if it is empty
	return errors.Join(err, p.removeWorktreeRecords(kept))
}

// removeWorktreeRecords finishes the migration of a stored run whose lanes were git worktrees.
func (p *Pool) removeWorktreeRecords(kept map[string]bool) (err error) {
	dir := filepath.Join(p.repo.CommonDir, "worktrees")
	records, _ := os.ReadDir(dir)
	for _, record := range records {
		if strings.HasPrefix(record.Name(), "lane-"+digest(p.opts.Dir)+"-") && !kept[record.Name()] {
			err = errors.Join(err, p.repo.WithWorktrees(func() error { return removeAll(filepath.Join(dir, record.Name())) }))
		}
	}
	return err
}
