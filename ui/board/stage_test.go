package board_test

import (
	"regexp"
	"testing"
	"time"

	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/uitest"
)

func accepted() *uitest.Run {
	return uitest.AtGate(state.PhaseTasks).Approve(state.PhaseTasks).Add(&state.BecameBusy{}, &state.PlanAccepted{
		Hash: "h", Commands: state.Commands{Setup: "npm ci", Quality: []string{"npm test", "npm run lint"}},
		Tasks: []plan.Task{{Key: "1", Title: "One", Group: "1", Depends: []string{}}, {Key: "2", Title: "Two", Group: "2", Depends: []string{}}},
	})
}

func seesRow(t *testing.T, d *uitest.Driver, name, note string) {
	t.Helper()
	if !regexp.MustCompile(name + ` +` + note + ` │`).MatchString(d.Text()) {
		t.Fatalf("no row says %q of %q:\n%s", note, name, d.Text())
	}
}

func TestSetUpAndTheBaselineEachHaveARowThatMoves(t *testing.T) {
	d := watch(t, accepted().Add(&state.LanePreparing{Lane: "a", Command: "npm ci"}))
	d.Context.Now = d.Context.Now.Add(40 * time.Second)
	seesRow(t, d, "Set-up", "1 lane · 40s")
	seesRow(t, d, "1 One", "after set-up")
	d.Sees("$ npm ci").Lacks("queued").FitsEverySize()

	d.Add(&state.LanePreparing{Lane: "a"}).Sees("$ npm run lint")
	seesRow(t, d, "Baseline", `\d+s`)
	seesRow(t, d, "1 One", "after baseline")

	d.Add(&state.BaselineTaken{Results: []state.CheckResult{{Command: "npm test"}, {Command: "npm run lint", Exit: 1, Output: "no semicolon"}}})
	seesRow(t, d, "Baseline", "1 of 2 red")
	d.Sees("npm run lint: exit 1", "no semicolon").Press(" ", "-", "@", "l").FitsEverySize()
}

func TestAProvenTaskShowsItsPlaceInTheMergeQueue(t *testing.T) {
	run := accepted().Add(&state.BaselineTaken{}).Dispatch("1").Dispatch("2")
	for _, key := range []string{"2", "1"} {
		run.Add(&state.CardBuilt{OfCard: of(key)}, &state.CardEvaluated{OfCard: of(key), Proof: state.ProofChecked})
	}

	d := watch(t, run).Sees("in the merge queue")

	seesRow(t, d, "2 Two", "queue #1 2s")
	seesRow(t, d, "1 One", "queue #2 0s")
}

func TestTheFinalProofHasARowAndIsShownAsPassedOnlyOnceItHas(t *testing.T) {
	run := accepted().Add(&state.BaselineTaken{}).Dispatch("1").Land("1").Dispatch("2").Land("2")
	d := watch(t, run)
	seesRow(t, d, "Final proof", "at the end")

	d.Add(&state.FinalProofStarted{Commit: "abcdef012345"}).Sees("Round 1, at abcdef0")
	seesRow(t, d, "Final proof", "0s")

	d.Add(&state.FinalProofEnded{Results: []state.CheckResult{{Command: "npm test", Exit: 1, Output: "it broke"}}, Failed: []state.ProofFailure{{Command: "npm test"}}})
	seesRow(t, d.Sees("it broke"), "Final proof", "1 red")

	d.Add(&state.FinalProofStarted{Commit: "abcdef012345"}, &state.FinalProofEnded{})
	seesRow(t, d, "Final proof", "passed")
}

func TestAMergeFromTheRemoteHasARowWithItsBuildersOutput(t *testing.T) {
	merging := func() *uitest.Driver {
		run := accepted().Add(&state.BaselineTaken{}).Dispatch("1").Land("1").Dispatch("2").Land("2")
		request := &state.MergeRequested{Branch: "main", Commit: "1234567890"}
		d := watch(t, run.Add(request)).Sees("are being merged")
		seesRow(t, d, "Merge main", "merge 0s")

		id := len(d.Context.State.Calls) + 1
		d.Add(&state.CallStarted{ID: id, Role: "builder", Label: request.CallLabel()},
			&state.CallOutput{Call: id, Lines: []state.Line{{Kind: "text", Text: "Keeping both sides."}}})
		seesRow(t, d.Sees("Keeping both sides."), "Merge main", `resolve \ds`)
		return d.Add(&state.CallEnded{Call: id, Outcome: state.CallDone})
	}

	d := merging().Add(&state.Merged{Branch: "main", Commit: "abcdef012345", Conflicts: []string{"a.go"}})
	seesRow(t, d.Sees("resolved the conflicts in a.go"), "Merge main", "abcdef0")
	d.FitsEverySize()

	d = merging().Add(&state.FollowEnded{Result: state.FollowWaits, Why: []string{"merge it yourself"}})
	seesRow(t, d.Sees("merge it yourself"), "Merge main", "not merged")
}
