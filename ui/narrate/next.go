package narrate

import (
	"slices"
	"strings"

	"flowgate/flow/demo"
	"flowgate/state"
	"flowgate/ui/text"
)

// step is a command that a person can paste, and what it does.
type step struct{ why, command string }

// Next lists the commands that would take s further, each after what it does.
func Next(s *state.State) (out []string) {
	for _, step := range next(s) {
		out = append(out, step.why+": "+step.command)
	}
	return out
}

func next(s *state.State) []step {
	name := text.Quote(s.Spec.Name)
	pullRequest := "flowgate report " + name + " --pr"
	switch outcome, guided := s.Outcome(), demo.GuideFor(s.Spec).NextSteps; {
	case outcome == state.Complete && s.Phase() == state.PhaseEpic:
		return []step{{"start its first spec", "flowgate"}}
	case outcome == state.Complete && len(guided) > 0:
		steps := []step{{"go to the project", "cd " + text.Quote(s.Spec.Root)}}
		for _, each := range guided {
			steps = append(steps, step{each.Why, each.Command})
		}
		return steps
	case outcome == state.Complete:
		return append([]step{{"ask for one more change", specCommand(s, "change") + ` "WHAT TO CHANGE"`}}, pullSteps(s)...)
	case outcome == state.ReviewLeft:
		return []step{{"have it reviewed and proven again", specCommand(s, "retry")}, {"or open a pull request as it is", pullRequest}}
	}
	var steps []step
	needs := s.Needs()
	// Only the first need of each kind gets steps, as the others take the same commands.
	for i, need := range needs {
		if !slices.ContainsFunc(needs[:i], func(n state.Need) bool { return n.Kind == need.Kind }) {
			steps = append(steps, stepsForNeed(s, need)...)
		}
	}
	if i := slices.IndexFunc(s.Cards, func(c *state.Card) bool { return c.Status == state.Skipped }); i >= 0 && len(steps) == 0 {
		steps = append(steps, step{"retry a skipped task", specCommand(s, "retry "+text.Quote(s.Cards[i].Key))})
	}
	if p := s.Progress(); len(steps) == 0 || len(needs) == 0 && p.Done+p.Skipped < p.Total {
		steps = append(steps, step{"resume", "flowgate run " + name})
	}
	return steps
}

func stepsForNeed(s *state.State, need state.Need) []step {
	run := "flowgate run " + text.Quote(s.Spec.Name)
	switch need.Kind {
	case state.NeedAnswer:
		return []step{{"answer with a number or your own words", specCommand(s, "answer") + " ANSWER"}}
	case state.NeedApproval:
		steps := []step{{"approve it", specCommand(s, "approve")}, {"or ask for changes", specCommand(s, "revise") + ` "WHAT TO CHANGE"`}}
		if s.Small() && s.OpenGate() != nil {
			steps = append(steps, step{"or make it a full job", specCommand(s, "revise") + " --full"})
		}
		return steps
	case state.NeedRetry:
		return []step{{"ask the writer again", specCommand(s, "retry")}}
	case state.NeedUnblock:
		return []step{unblock(s, s.Card(need.Card)), {"or skip it", specCommand(s, "skip "+text.Quote(need.Card))}}
	case state.NeedPull:
		return append(pullSteps(s), step{"or leave it as it is", "flowgate follow " + text.Quote(s.Spec.Name) + " --stop"})
	case state.NeedTask:
		return []step{{"once you have done it", specCommand(s, "done "+text.Quote(need.Card))}, {"or skip it", specCommand(s, "skip "+text.Quote(need.Card))}}
	case state.NeedClearCheckout:
		return []step{{"move the file, then resume", run}}
	default:
		return stepsForPause(s, run)
	}
}

// unblock is the step that fits the reason why a task is blocked.
func unblock(s *state.State, card *state.Card) step {
	switch key, failure := text.Quote(card.Key), card.Failure; {
	case failure != nil && failure.Cause == state.CauseQuestion:
		return step{"answer its builder", specCommand(s, "answer --task "+key) + ` "YOUR ANSWER"`}
	case failure != nil && failure.Cause == state.CauseEnvironment:
		return step{"fix the cause, then resume", "flowgate run " + text.Quote(s.Spec.Name)}
	default:
		return step{"try the task again", specCommand(s, "retry "+key)}
	}
}

func stepsForPause(s *state.State, run string) []step {
	switch s.Pause.Reason {
	case state.PausedBudget:
		// The dollar sign is optional, and a shell would expand it.
		return []step{{"raise the budget", run + " --budget " + strings.TrimPrefix(RaisedBudget(s).String(), "$")}}
	case state.PausedLanes:
		return []step{{"resume in lanes", run}, {"or build in your checkout", run + " --in-place"}}
	case state.PausedBlocked:
		return []step{{"fix the cause, then try them all again", specCommand(s, "retry") + " && " + run}}
	case state.PausedFault:
		return []step{{"fix the cause, then resume", run}}
	default:
		return []step{{"resume", run}}
	}
}

func specCommand(s *state.State, verb string) string {
	return "flowgate " + verb + " --spec " + text.Quote(s.Spec.Name)
}
