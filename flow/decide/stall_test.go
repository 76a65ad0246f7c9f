package decide_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
)

// With no process to wait for, far more orders of events can be tried here than through the coordinator.
func TestInAnyOrderOfLandingsAndFindingsEveryTaskLandsAndIsReviewed(t *testing.T) {
	seed(t)
	rapid.Check(t, func(rt *rapid.T) {
		tasks := rapid.SliceOfN(rapid.SampledFrom([]string{
			"a", "[P] a", "[P] a|Files: x", "a|Depends: none", "[VERIFY] a", "#; a", "[RED] a; [GREEN] a", "[RED] a; #; [GREEN] a",
			"[VERIFY] Start the server; a; [VERIFY] Clean up",
		}), 1, 12).Draw(rt, "tasks")
		run := &dryRun{t: rt, State: accepted(t, strings.Join(tasks, "; "))}
		for steps := run.steps(); len(steps) > 0; steps = run.steps() {
			steps[rapid.IntRange(0, len(steps)-1).Draw(rt, "next")]()
		}
		p := run.Progress()
		if p.Done != p.Total || len(run.Unreviewed) > 0 || slices.ContainsFunc(run.Reviews, func(r *state.Review) bool { return !r.Over() }) ||
			!slices.ContainsFunc(run.Reviews, func(r *state.Review) bool { return r.SignOff }) {
			rt.Fatalf("it stalls at %+v, with %v unreviewed", p, run.Unreviewed)
		}
	})
}

// dryRun follows the decisions, with cards that always pass.
type dryRun struct {
	*state.State
	t       *rapid.T
	running []string
}

func (d *dryRun) record(bodies ...state.Body) {
	for _, body := range bodies {
		if err := d.Apply(state.Event{Seq: d.Seq + 1, Body: body}); err != nil {
			d.t.Fatal(err)
		}
	}
}

// steps starts what is due, and returns all that could end next.
func (d *dryRun) steps() (steps []func()) {
	d.running = append(d.running, decide.NewGraph(d.State).Ready(3, d.running, nil)...)
	if due := decide.ReviewDue(d.State); due != nil {
		d.record(due)
	}
	for _, group := range d.running {
		steps = append(steps, func() { d.build(group) })
	}
	for _, r := range d.Reviews {
		if decide.RoundDue(d.State, r) {
			d.record(&state.RoundStarted{Review: r.ID})
		}
		if r.Status == state.ReviewRunning {
			steps = append(steps, func() { d.review(r) })
		}
	}
	return steps
}

func (d *dryRun) build(group string) {
	card := decide.Next(d.State, group)
	if card == nil {
		d.running = slices.DeleteFunc(d.running, func(other string) bool { return other == group })
		return
	}
	of := state.OfCard{Card: card.Key}
	d.record(&state.CardDrafted{OfCard: of}, &state.CardAccepted{OfCard: of}, &state.CardDispatched{OfCard: of},
		&state.CardBuilt{OfCard: of}, &state.CardEvaluated{OfCard: of, Held: card.Hold})
	if !card.Hold {
		d.record(&state.CardLanded{OfCard: of, Commit: card.Key})
	}
}

func (d *dryRun) review(r *state.Review) {
	round := &state.RoundEnded{Review: r.ID, Verdict: state.Pass, Status: state.ReviewPassed}
	if len(r.Rounds) < decide.ReviewRounds && rapid.Bool().Draw(d.t, "finding") {
		about := d.Card(r.Cards[len(r.Cards)-1])
		key := fmt.Sprint(about.Key, ".", d.Seq)
		round.Verdict, round.Status, round.Findings = state.Fail, state.ReviewFixing, []state.Finding{{Fix: key}}
		round.Fixes = []state.TaskAdded{{Task: plan.Task{Key: key, Group: key, Phase: about.Phase}, Origin: state.Origin{After: about.Key, Review: r.ID}}}
	}
	d.record(round)
}

// seed makes a property test repeatable, unless a seed was asked for.
func seed(t *testing.T) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
}
