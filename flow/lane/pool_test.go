package lane_test

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/lane"
)

func TestTenLanesAtOnce(t *testing.T) {
	s, ctx := start(t, project(t), false), t.Context()
	s.pool.Put(s.lane)
	s.pool.Warm(ctx, 4, s.base)
	lanes := make([]lane.Lane, 10)
	var takers errgroup.Group
	for i := range lanes {
		takers.Go(func() (err error) {
			if lanes[i], err = s.pool.Take(ctx); err != nil {
				return err
			}
			return lanes[i].Reset(ctx, lane.Tree{Base: s.base})
		})
	}
	ok(t, takers.Wait())
	dirs := map[string]bool{}
	for _, l := range lanes {
		dirs[l.Dir()] = true
		s.pool.Put(l)
	}
	same(t, "lanes", len(dirs), 10)
	s.use(s.pool.Take(ctx))
	same(t, "the next lane", s.lane.Dir(), lanes[9].Dir())

	s.agent.Sh("mkdir -p cache/mod; echo >cache/mod/f; chmod -R a-w cache")
	s.checkout.Sh("git worktree add -q --detach ../unplugged; rm -r ../unplugged")
	ok(t, s.pool.Close(ctx, nil))
	same(t, "records", s.checkout.Sh("ls .git/worktrees"), "unplugged")
	_, err := os.Stat(s.opts.Dir)
	same(t, "the lanes are gone", os.IsNotExist(err), true)
}

func TestC3_TheNextCoordinatorFindsTheWork(t *testing.T) {
	s, ctx := start(t, project(t), false), t.Context()
	busy := s.lane.Dir()
	s.agent.Sh("echo unsaved >a")
	s.use(s.pool.Take(ctx))
	halfMade := s.lane.Dir()
	s.pool.Put(s.lane)
	s.agent.Sh(`echo >junk; cd "$(git rev-parse --git-dir)"; echo initializing >locked; : >commondir; touch index.lock`)

	s.pool = lane.NewPool(s.repo, s.opts)
	s.use(s.pool.Take(ctx))
	same(t, "the lane reused", s.lane.Dir(), halfMade)
	s.reset(lane.Tree{Base: s.base})
	s.isAt(s.base, s.base)
	ok(t, s.pool.Close(ctx, []string{busy}))

	s.pool = lane.NewPool(s.repo, s.opts)
	for _, path := range []string{halfMade, s.checkout.Dir} {
		if _, err := s.pool.Adopt(ctx, path); err == nil {
			t.Errorf("adopted %s", path)
		}
	}
	s.use(s.pool.Adopt(ctx, busy))
	same(t, "salvaged", s.changed(s.base, s.build("true")), "M a")
	same(t, "records", s.checkout.Sh("ls .git/worktrees"), filepath.Base(busy))
}
