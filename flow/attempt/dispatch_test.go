package attempt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

// building waits until the builders that run are exactly those of some tasks.
func building(ids string) (string, func(*state.State) bool) {
	return "only " + ids + " are being built", func(s *state.State) bool {
		var running []string
		for _, call := range s.Running() {
			if call.Role == "builder" {
				running = append(running, call.Card)
			}
		}
		slices.Sort(running)
		return strings.Join(running, " ") == ids
	}
}

const heldBuilders = `builder() { await "$FLOWGATE_TASK"; build; }`

func TestEachTaskStartsTheMomentThatItIsReady(t *testing.T) {
	p := newScene(t, heldBuilders,
		task("1.1", "[P] One", "Files: 1.1.txt, both.txt")+task("1.2", "[P] Two")+task("1.3", "[P] Three", "Files: 1.3.txt, both.txt")+
			task("1.4", "Depends: 1.2")+"- [ ] V1 [VERIFY] So far\n  - **Verify**: `test -f 1.3.txt`\n\n"+task("1.5", "Depends: V1"))
	p.fifos("1.1", "1.2", "1.3", "1.4", "1.5")
	session := p.begin()

	for _, step := range [][2]string{{"1.1 1.2", "1.2"}, {"1.1 1.4", "1.1"}, {"1.3 1.4", "1.4"}, {"1.3", "1.3"}, {"1.5", "1.5"}} {
		session.Until(building(step[0]))
		p.signal(step[1])
	}

	s := p.end(session, state.Complete)
	flowtest.Equal(t, "the fixes at the barrier", len(s.Card("V1").Fixes), 0)
	holdsInvariants(t, p, s)
}

func TestTenLanesBuildAtOnce(t *testing.T) {
	var ids []string
	var plan strings.Builder
	for i := range 10 {
		ids = append(ids, fmt.Sprint("1.", i))
		plan.WriteString(task(ids[i], "Depends: none"))
	}
	p := newScene(t, heldBuilders, plan.String())
	p.Options.Flags.MaxParallel = 10
	p.fifos(ids...)
	session := p.begin()

	session.Until(building(strings.Join(ids, " ")))
	for _, id := range ids {
		p.signal(id)
	}

	s := p.end(session, state.Complete)
	flowtest.Equal(t, "the commits", p.Git("rev-list", "--count", "main..HEAD"), "10")
	flowtest.Equal(t, "the evaluators", calls(s, "evaluator"), "")
	holdsInvariants(t, p, s)
}
