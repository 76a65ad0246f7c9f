package narrate

import (
	"slices"
	"strings"

	"flowgate/state"
	"flowgate/ui/text"
)

// step is a command that a person can paste, and what it does.
type step struct{ why, command string }

// Next lists the commands that would take s further, each after what it does.
func Next(s *state.State) (told []string) {
	for _, step := range next(s) {
		told = append(told, step.why+": "+step.command)
	}
	return told
}

func next(s *state.State) []step {
	name := text.Quote(s.Spec.Name)
	pullRequest := "flowgate report " + name + " --pr"
	switch outcome := s.Outcome(); {
	case outcome == state.Complete && s.Phase() == state.PhaseEpic:
		return []step{{"start its first spec", "flowgate"}}
	case outcome == state.Complete && s.Spec.Demo:
		return []step{
			{"see the scratch project", "cd " + text.Quote(s.Spec.Root)},
			{"try what was built", "./punch report 2026-08"},
			{"read how it went", "flowgate report"},
			{"then, in a repository of your own", `flowgate start "GOAL"`},
		}
	case outcome == state.Complete:
		return append([]step{{"ask for one more change", steer(s, "change") + ` "WHAT TO CHANGE"`}}, pullSteps(s)...)
	case outcome == state.ReviewLeft:
		return []step{{"have it reviewed and proven again", steer(s, "retry")}, {"or open a pull request as it is", pullRequest}}
	}
	var steps []step
	needs := s.Needs()
	// The first need of each kind shows the way for the others.
	for i, need := range needs {
		if !slices.ContainsFunc(needs[:i], func(n state.Need) bool { return n.Kind == need.Kind }) {
			steps = append(steps, meet(s, need)...)
		}
	}
	if i := slices.IndexFunc(s.Cards, func(c *state.Card) bool { return c.Status == state.Skipped }); i >= 0 && len(steps) == 0 {
		steps = append(steps, step{"take a skipped task up again", steer(s, "retry "+text.Quote(s.Cards[i].Key))})
	}
	if p := s.Progress(); len(steps) == 0 || len(needs) == 0 && p.Done+p.Skipped < p.Total {
		steps = append(steps, step{"go on", "flowgate run " + name})
	}
	return steps
}

func meet(s *state.State, need state.Need) []step {
	run := "flowgate run " + text.Quote(s.Spec.Name)
	switch need.Kind {
	case state.NeedAnswer:
		return []step{{"answer with a number or your own words", steer(s, "answer") + " ANSWER"}}
	case state.NeedVerdict:
		steps := []step{{"approve it", steer(s, "approve")}, {"or ask for changes", steer(s, "revise") + ` "WHAT TO CHANGE"`}}
		if s.Small() && s.OpenGate() != nil {
			steps = append(steps, step{"or make it a full job", steer(s, "revise") + " --full"})
		}
		return steps
	case state.NeedRetry:
		return []step{{"ask the writer again", steer(s, "retry")}}
	case state.NeedUnblock:
		return []step{{"try the task again", steer(s, "retry "+text.Quote(need.Card))}, {"or give it up", steer(s, "skip "+text.Quote(need.Card))}}
	case state.NeedPull:
		return append(pullSteps(s), step{"or leave it as it is", "flowgate follow " + text.Quote(s.Spec.Name) + " --stop"})
	case state.NeedTask:
		return []step{{"once you have done it", steer(s, "done "+text.Quote(need.Card))}, {"or give it up", steer(s, "skip "+text.Quote(need.Card))}}
	case state.NeedRoom:
		return []step{{"move the file, then go on", run}}
	default:
		return resume(s, run)
	}
}

func resume(s *state.State, run string) []step {
	switch s.Pause.Reason {
	case state.PausedBudget:
		// The dollar sign is optional, and a shell would expand it.
		return []step{{"raise the budget", run + " --budget " + strings.TrimPrefix(Raised(s).String(), "$")}}
	case state.PausedLanes:
		return []step{{"go on in lanes", run}, {"or build in your checkout", run + " --in-place"}}
	case state.PausedFault:
		return []step{{"fix the cause, then resume", run}}
	default:
		return []step{{"go on", run}}
	}
}

func steer(s *state.State, verb string) string {
	return "flowgate " + verb + " --spec " + text.Quote(s.Spec.Name)
}
