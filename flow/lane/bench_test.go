package lane_test

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"flowgate/flow/git"
	"flowgate/flow/lane"
)

// BenchmarkTask times all the git work of one task, with its three shells, and
// compares it with the floor: a plain loop of agent, check, add and commit.
func BenchmarkTask(b *testing.B) {
	for _, size := range []int{10, 5_000, 50_000} {
		b.Run(fmt.Sprint(size, " files"), func(b *testing.B) {
			r := project(b)
			r.Git("config", "gc.auto", "0")
			for i := range size {
				r.Write(fmt.Sprintf("d%d/f%d", i/50, i), fmt.Sprint(i))
			}
			r.Commit("Grow")
			s := start(b, r, false)
			// Git rereads every file that is as new as the index.
			const age = "find . -name .git -prune -o -exec touch -t 200101010000 {} +; git update-index --refresh"
			r.Sh(age)
			s.agent.Sh(age)
			tasks := 0
			for b.Loop() {
				tasks++
				s.task(fmt.Sprintf("echo %d >>a; echo >new%[1]d", tasks))
			}
			began := time.Now()
			r.Sh(fmt.Sprintf(`for i in $(seq %d); do sh -c "echo $i >>a; echo >old$i"; sh -c true; git add -A; git commit -qm Task; done`, tasks))
			b.ReportMetric(float64(b.Elapsed())/float64(time.Since(began)), "×floor")
		})
	}
}

func (s *scene) task(agent string) {
	ctx := s.t.Context()
	shell := func(script string) {
		cmd := exec.Command("sh", "-c", script)
		cmd.Dir = s.lane.Dir()
		ok(s.t, cmd.Run())
	}
	s.reset(lane.Tree{Base: s.base})
	shell("true")
	s.reset(lane.Tree{Base: s.base})
	shell(agent)
	work, err := s.lane.Save(ctx, s.base, ref)
	ok(s.t, err)
	_, err = s.repo.Changes(ctx, s.base, work, 1<<16)
	ok(s.t, err)
	shell("true")
	plan := lane.File{Path: "specs/tasks.md", Data: []byte(work)}
	made, err := s.lane.Commit(ctx, lane.Commit{Parent: s.base, Work: work, Files: []lane.File{plan}, Message: "Task"})
	ok(s.t, err)
	ok(s.t, s.repo.Advance(ctx, git.Landing{Branch: "feat", From: s.base, To: made.SHA, Own: []string{"specs"}}))
	s.checkout.Write(plan.Path, work)
	s.base = made.SHA
}
