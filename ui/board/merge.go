package board

import (
	"strings"

	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// mergeRow is the row of the latest merge from the remote, which following a pull request asks for.
func (run *snapshot) mergeRow() row {
	s, merge := run.c.State, run.c.State.Pull.LastMerge
	name := run.c.Theme.Bold.Render(string(mergeStage)) + " " + text.Line(merge.Branch)
	switch {
	case merge.Result != nil:
		return run.marked(theme.Done, name, report.Short(merge.Result.Commit))
	case s.Pull.Merge == nil:
		return run.marked(theme.Failed, name, "not merged")
	case !run.live():
		return run.marked(theme.Pending, name, "not running")
	}
	step := "merge"
	if n := len(merge.Calls); n > 0 {
		if step = "resolve"; s.Call(merge.Calls[n-1]).Role == "evaluator" {
			step = string(state.StepEvaluate)
		}
	}
	return run.spinning(name, step+" "+text.Duration(run.c.Now.Sub(merge.Started)))
}

// writeMerge says what the merge is for, or what came of it.
func writeMerge(w *textBuilder) {
	pull := &w.run.c.State.Pull
	switch result := pull.LastMerge.Result; {
	case result != nil && len(result.Conflicts) > 0:
		w.mark(theme.Done, "Merged as "+report.Short(result.Commit)+", after a builder resolved the conflicts in "+strings.Join(result.Conflicts, ", ")+".")
	case result != nil:
		w.mark(theme.Done, "Merged with no conflicts.")
	case pull.Merge != nil:
		w.hint("New commits of " + pull.Merge.Branch + " on the remote are being merged. A builder resolves any conflicts, and an evaluator judges the result.")
	case pull.End != nil && len(pull.End.Why) > 0:
		w.mark(theme.Failed, strings.Join(pull.End.Why, "\n"))
	default:
		w.mark(theme.Failed, "Following ended before the merge was made.")
	}
}
