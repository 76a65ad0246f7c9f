package board

import (
	"fmt"
	"slices"
	"time"

	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// stage is work that belongs to no task. It has a row among the tasks, so that
// a run with no agent at work never looks hung.
type stage string

const (
	setUpStage    stage = "Set-up"
	baselineStage stage = "Baseline"
	proofStage    stage = "Final proof"
	mergeStage    stage = "Merge"
)

// stagesBefore are the stages that this run has before its first task.
func stagesBefore(s *state.State) (stages []stage) {
	if s.Commands.Setup != "" {
		stages = append(stages, setUpStage)
	}
	if len(s.Commands.BuildAndQuality()) > 0 {
		stages = append(stages, baselineStage)
	}
	return stages
}

// settingUp counts the lanes in which the set-up command runs, and says when the first began.
func (run *snapshot) settingUp() (lanes int, since time.Time) {
	for _, p := range run.c.State.Preparing {
		if p.Command != run.c.State.Commands.Setup || !run.live() {
			continue
		}
		if lanes++; lanes == 1 || p.Since.Before(since) {
			since = p.Since
		}
	}
	return lanes, since
}

// activeStage is the stage that the run is at, or "" while only tasks run, or nothing does.
func (run *snapshot) activeStage() stage {
	s := run.c.State
	before := stagesBefore(s)
	switch lanes, _ := run.settingUp(); {
	case !run.live():
	case s.Pull.Merge != nil:
		return mergeStage
	case !s.Prepared && lanes > 0:
		return setUpStage
	case !s.Prepared && len(before) > 0:
		return before[len(before)-1]
	case s.FinalProof != nil && s.FinalProof.Ended.IsZero():
		return proofStage
	}
	return ""
}

func (run *snapshot) stageRow(of stage) row {
	s, name := run.c.State, run.c.Theme.Bold.Render(string(of))
	since := func(start time.Time) string { return text.Duration(run.c.Now.Sub(start)) }
	switch lanes, began := run.settingUp(); {
	case of == mergeStage:
		return run.mergeRow()
	case of == proofStage:
		return run.proofRow(name)
	case of == setUpStage && lanes > 0:
		return run.spinning(name, text.Plural(lanes, "lane")+" · "+since(began))
	case of == run.activeStage():
		return run.spinning(name, since(s.BaselineBegan))
	case !s.Prepared && !run.live():
		return run.marked(theme.Pending, name, "not running")
	case of == setUpStage:
		return run.marked(theme.Done, name, "done")
	case !s.Prepared:
		return run.marked(theme.Pending, name, "after set-up")
	case len(s.Baseline) == 0:
		return run.marked(theme.Skipped, name, "not run")
	}
	red := slices.DeleteFunc(slices.Clone(s.Baseline), func(r state.CheckResult) bool { return r.Green() })
	if len(red) > 0 {
		return run.marked(theme.Warning, name, fmt.Sprintf("%d of %d red", len(red), len(s.Baseline)))
	}
	return run.marked(theme.Done, name, "green")
}

func (run *snapshot) proofRow(name string) row {
	switch s, proof := run.c.State, run.c.State.FinalProof; {
	case run.activeStage() == proofStage:
		return run.spinning(name, text.Duration(run.c.Now.Sub(proof.Started)))
	case proof.Red():
		return run.marked(theme.Failed, name, fmt.Sprintf("%d red", len(proof.Failed)))
	case proof == nil || s.Proving() || s.WorkLeft():
		return run.marked(theme.Pending, name, "at the end")
	default:
		return run.marked(theme.Done, name, "passed")
	}
}

func writeStage(w *textBuilder, of stage) {
	s := w.run.c.State
	command := func(line string) { w.add(w.t.Dim.Render("$ "), w.t.Plain, line) }
	w.live(func() row { return w.run.stageRow(of) })
	switch of {
	case setUpStage:
		w.hint("This command makes each new lane ready to work in.")
		w.gap()
		command(s.Commands.Setup)
	case baselineStage:
		w.hint("The project's commands run once before any task. One that is red now counts against the run only after it has been green.")
		if w.gap(); s.Prepared {
			writeResults(w, s.Baseline)
			return
		}
		for _, line := range s.Commands.BuildAndQuality() {
			command(line)
		}
	case mergeStage:
		writeMerge(w)
	case proofStage:
		w.hint("Once every task has landed, a fresh clone runs each task's check and each quality command again.")
		if proof := s.FinalProof; proof != nil {
			w.heading(fmt.Sprintf("Round %d, at %s", proof.Round, report.Short(proof.Commit)))
			writeResults(w, proof.Results)
			for _, line := range proof.NotRun {
				writeCheck(w, line, nil)
			}
			for _, note := range proof.Superseded {
				w.mark(theme.Warning, "A reviewer found the check of task "+note.Task+" outdated: "+note.Text)
			}
		}
	}
}

// writeResults lists commands with how they ended, and the output of each red one.
func writeResults(w *textBuilder, results []state.CheckResult) {
	for _, result := range results {
		if writeCheck(w, result.Command, &result); !result.Green() {
			w.quote(result.Output)
		}
	}
}

// placeInQueue counts from 1, among the proven cards that wait for the next landing.
func (run *snapshot) placeInQueue(c *state.Card) int {
	place := 1
	for _, other := range run.running {
		if other.Step == state.StepQueue && other.Since.Before(c.Since) {
			place++
		}
	}
	return place
}
