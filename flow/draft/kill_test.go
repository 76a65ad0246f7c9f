package draft_test

import (
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/host"
	"flowgate/state"
)

// TestProcess is no test, but what flowtest.Spawn runs.
func TestProcess(*testing.T) { flowtest.Serve() }

func TestAKillDuringOrAfterADraftAheadShowsNothingAndRepeatsOnlyTheCallThatItCut(t *testing.T) {
	p := project(t, `architect() { echo "# Design $N" >"$FLOWGATE_OUTPUT"; latch architect; }`)
	drafting := p.Latch("architect")
	run := skipTo(p, research)
	run.Gate(research)
	run.End()
	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Approve}); err != nil {
		t.Fatal(err)
	}
	read := func() *flowtest.Process {
		coordinator := p.Spawn(flowtest.Child{Linger: true})
		reader, err := host.Attach(t.Context(), p.Flow.Journal(p.Name), host.Viewer{Name: "bo"})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { reader.Close() })
		return coordinator
	}
	unseen := func() {
		t.Helper()
		count(t, "revisions", len(p.State().Document(design).Revisions), 0)
		equal(t, "files", p.Sh("ls specs/greet"), "requirements.md\nresearch.md")
		equal(t, "commits of it", p.Git("log", "--all", "--format=%s", "--", "specs/greet/design.md"), "")
	}

	coordinator := read()
	drafting(func() { flowtest.Equal(t, "killed", coordinator.Kill(), true) })
	unseen()

	coordinator = read()
	coordinator.Until(func(s *state.State) bool {
		return s.Document(design) != nil && s.UpToDateAhead(s.Document(design)) != nil
	})
	flowtest.Equal(t, "killed", coordinator.Kill(), true)
	unseen()

	run = p.Begin(flow.Mode{Linger: true})
	run.Pass(requirements)
	equal(t, "the design", run.Gate(design).Latest().Text, "# Design 2\n")
	count(t, "calls for the design", len(p.Prompts("architect", "")), 2)
}
