package flow_test

import (
	"errors"
	"os"
	"testing"

	"flowgate/flow"
	"flowgate/flow/flowtest"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

func TestARunWhoseRepositoryIsRenamedKeepsItsWorkAndContinuesThere(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`builder() { [ $N -gt 1 ] || { echo half >half.txt; hold builder; }; build; }`, "PLAN.md", flowtest.Task("1"))
	p.Adopt("PLAN.md")
	first, err := p.Flow.Coordinate(t.Context(), p.Name, flow.Mode{Yes: true})
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() {
		_, err := first.Run(t.Context())
		ended <- err
	}()
	builder, old := p.Held("builder"), p.Dir
	t.Chdir(old)
	if err := os.Rename(old, old+" renamed"); err != nil {
		t.Fatal(err)
	}
	if err := <-ended; !errors.Is(err, flow.ErrMoved) {
		t.Fatalf("the coordinator ended with %v", err)
	}
	flowtest.Equal(t, "the builder still runs", flowtest.Alive(builder), false)
	flowtest.Equal(t, "the old folder is back", p.Has(""), false)

	if p.Flow, err = flow.Reopen(t.Context(), p.Name); err != nil {
		t.Fatal(err)
	}
	p.Repo = gittest.At(t, old+" renamed")
	flowtest.EndsAs(t, state.Complete, p.Begin(flow.Mode{Preflight: true}).End())
	flowtest.Equal(t, "landed", p.Read("1.txt"), "1\n")
	flowtest.Mentions(t, p.Prompts("builder", "1")[1], "refs/flowgate/")
}
