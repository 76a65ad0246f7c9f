package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"flowgate/flow"
	"flowgate/flow/flowtest"
	"flowgate/flow/lane"
	"flowgate/state"
)

func TestClearingTheCacheWhileACommandRunsCostsNothing(t *testing.T) {
	for _, step := range []string{"setup", "check", "hook"} {
		t.Run(step, func(t *testing.T) {
			p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1", "Verify: `test -f 1.1.txt && sh wait.sh check && test -f README.md`"),
				".flowgate.toml", "setup = 'sh wait.sh setup && touch installed'\n", "wait.sh", flowtest.Latching+`latch "$1"`)
			p.Write(".git/hooks/pre-commit", "#!/bin/sh\nsh wait.sh hook\n")
			t.Setenv("SCRATCH", p.Scratch)
			running := p.Latch(step)
			p.Adopt("PLAN.md")
			run := p.Begin(flow.Mode{Yes: true})
			running(func() {
				// Other lanes may still be in the making, so the cache goes in one step.
				if err := os.Rename(lane.DefaultDir(p.Flow.Repo, p.Name), filepath.Join(p.Scratch, "deleted")); err != nil {
					t.Fatal(err)
				}
				p.Sh(fmt.Sprintf("rm -rf '%s/deleted' || true", p.Scratch))
			})

			s := flowtest.EndsAs(t, state.Complete, run.End())

			flowtest.Equal(t, "the attempts", len(s.Card("1.1").Attempts), 1)
		})
	}
}
