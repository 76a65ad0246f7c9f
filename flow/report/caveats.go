package report

import (
	"fmt"
	"strings"

	"flowgate/spec/card/excerpt"
	"flowgate/state"
)

// Caveat is something that a reader of "complete" should also know.
type Caveat struct {
	Kind    CaveatKind `json:"kind"`
	Command string     `json:"command,omitzero"`
	Task    string     `json:"task,omitzero"`
	Text    string     `json:"text"` // one sentence, with any command in backticks
}

// CaveatKind says what a caveat is about.
type CaveatKind string

// The kinds of caveat.
const (
	RedCommand      CaveatKind = "red"
	NotRun          CaveatKind = "not_run"
	SupersededCheck CaveatKind = "superseded"
	Suggestion      CaveatKind = "suggestion" // a reviewer found fault with the spec itself
	NotJudged       CaveatKind = "not_judged" // the sign-off passed without a verdict on some criteria
	BranchMoved     CaveatKind = "branch_moved"
)

// Caveats lists every command that is red or never ran, every check that a reviewer
// excused, and every finding that no task was made for, whether or not it counts against the run.
func Caveats(s *state.State) []Caveat {
	all := commandCaveats(s)
	for _, c := range s.Cards {
		if c.Superseded != "" {
			all = append(all, Caveat{SupersededCheck, c.Check.Command, c.Key,
				fmt.Sprintf("the check of task %s, %s, is red, and a reviewer found it superseded: %s", c.Key, excerpt.Span(c.Check.Command), c.Superseded)})
		}
	}
	seen := map[string]bool{}
	for _, r := range s.Reviews {
		for _, round := range r.Rounds {
			for _, f := range round.Findings {
				if f.Spec && !seen[f.Title] && s.ChangeFor(f).Status != state.ChangeLanded {
					seen[f.Title], all = true, append(all, Caveat{Kind: Suggestion, Task: f.Task, Text: fmt.Sprintf("review %d found a fault in the spec: %s", r.ID, f.Title)})
				}
			}
		}
	}
	if ids := unjudged(s); len(ids) > 0 {
		all = append(all, Caveat{Kind: NotJudged, Text: "the sign-off gave no verdict on " + excerpt.Headline(strings.Join(ids, ", "))})
	}
	if s.MovedSinceProof && s.Finished() {
		all = append(all, Caveat{Kind: BranchMoved, Text: s.Spec.Branch + " has changed since the run ended; `flowgate run` proves it again"})
	}
	return all
}

// unjudged lists the criteria on which a sign-off that passed said nothing.
func unjudged(s *state.State) (ids []string) {
	if n := len(s.Reviews); n == 0 || !s.Reviews[n-1].SignOff || s.Reviews[n-1].Status != state.ReviewPassed {
		return nil
	}
	for _, c := range criteria(s) {
		if c.SignOff == nil || !c.SignOff.Pass { // a failure is from an earlier round, before its fix
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func commandCaveats(s *state.State) []Caveat {
	all := []Caveat{}
	add := func(kind CaveatKind, command, task, format string, args ...any) {
		all = append(all, Caveat{kind, command, task, excerpt.Span(command) + " " + fmt.Sprintf(format, args...)})
	}
	listed := map[string]bool{}
	if proof := s.FinalProof; proof != nil {
		for _, f := range proof.Failed {
			text := "is red in the final proof"
			if listed[f.Command] = true; f.Task != "" {
				text += "; it is the check of task " + f.Task
			}
			if f.Remedy != "" {
				text += ": " + f.Remedy
			}
			add(RedCommand, f.Command, f.Task, "%s", text)
		}
		for _, command := range proof.NotRun {
			listed[command] = true
			add(NotRun, command, "", "did not run in the final proof, because set-up failed")
		}
	}
	const notFound = 127 // the shell's status for a missing program
	for _, command := range s.Commands.BuildAndQuality() {
		switch last := lastResult(s, command); {
		case listed[command] || last == nil && !s.Finished():
		case last == nil:
			add(NotRun, command, "", "never ran")
		case last.Green():
		case s.Counts(command):
			add(RedCommand, command, "", "is red (%s)", last.Ending())
		case last.Exit == notFound:
			add(NotRun, command, "", "never ran: a program that it needs is not installed")
		default:
			add(RedCommand, command, "", "is red (%s), and has not been green in this run, so it doesn't count against it", last.Ending())
		}
	}
	return all
}

// lastResult is the latest run of the build or of a quality command, or nil.
func lastResult(s *state.State, command string) (last *state.CheckResult) {
	consider := func(results []state.CheckResult) {
		for i, result := range results {
			if result.Command == command && (last == nil || !result.At.Before(last.At)) {
				last = &results[i]
			}
		}
	}
	consider(s.Baseline)
	for _, r := range s.Reviews {
		for _, round := range r.Rounds {
			consider(round.Quality)
		}
	}
	if s.FinalProof != nil {
		consider(s.FinalProof.Results)
	}
	return last
}

// Proof is the latest final proof.
type Proof struct {
	Commit string  `json:"commit"`
	Checks []Check `json:"checks"`
}

// FinalProof returns the final proof of the branch as the run left it, or nil.
func FinalProof(s *state.State) *Proof {
	if s.FinalProof == nil || s.Proving() {
		return nil
	}
	proof := &Proof{Commit: s.FinalProof.Commit, Checks: []Check{}}
	for _, result := range s.FinalProof.Results {
		proof.Checks = append(proof.Checks, *check(&result))
	}
	return proof
}

// String says how many commands passed, and where.
func (p *Proof) String() string {
	green := 0
	for _, c := range p.Checks {
		if c.Exit == 0 && !c.TimedOut {
			green++
		}
	}
	return fmt.Sprintf("%d of %d commands green in a fresh clone of %s", green, len(p.Checks), Short(p.Commit))
}
