package lane_test

import (
	"os"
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
		takers.Go(func() error {
			lanes[i] = s.pool.Take(lane.ForAgents)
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
	same(t, "an agent's lane is lent for proof", dirs[s.pool.Take(lane.ForProof).Dir()], false)
	s.use(s.pool.Take(lane.ForAgents), nil)
	same(t, "the next lane", s.lane.Dir(), lanes[9].Dir())

	s.agent.Sh("mkdir -p cache/mod; echo >cache/mod/f; chmod -R a-w cache")
	ok(t, s.pool.Close(nil))
	_, err := os.Stat(s.opts.Dir)
	same(t, "the lanes are gone", os.IsNotExist(err), true)
}

func TestTheNextCoordinatorFindsTheWorkInAKeptLane(t *testing.T) {
	s, ctx := start(t, project(t), false), t.Context()
	busy := s.lane.Dir()
	s.agent.Sh("echo unsaved >a")
	s.use(s.pool.Take(lane.ForAgents), nil)
	s.reset(lane.Tree{Base: s.base})
	ok(t, s.pool.Close([]string{busy}))

	s.pool = lane.NewPool(s.repo, s.opts)
	given := lane.Tree{Base: s.base, Work: s.base}
	for _, path := range []string{s.lane.Dir(), t.TempDir()} {
		if _, err := s.pool.Adopt(ctx, path, given); err == nil {
			t.Errorf("adopted %s", path)
		}
	}
	s.use(s.pool.Adopt(ctx, busy, given))
	same(t, "the kept lane is lent again", s.pool.Take(lane.ForAgents).Dir() == busy, false)
	same(t, "salvaged", s.changed(s.base, s.build("true")), "M a")
}
