package check

import (
	"context"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// A trial runs the project's commands while a person reads the tasks gate. The gate
// shows its results, and they serve as the baseline.

func trialCommands(commands state.Commands) []string {
	if commands.Setup == "" {
		return commands.BuildAndQuality()
	}
	return append([]string{commands.Setup}, commands.BuildAndQuality()...)
}

func briefingOf(s *state.State) *state.Briefing {
	if tasks := s.Document(state.PhaseTasks); tasks != nil {
		return tasks.Briefing
	}
	return nil
}

// TrialDue reports whether the open tasks gate has commands that are untried, and safe to try before they are approved.
func (r *Runner) TrialDue(s *state.State) bool {
	gate := s.OpenGate()
	if gate == nil || gate.Briefing == nil || gate.Briefing.Open == 0 || s.Accepted != "" || s.Spec.InPlace || r.NoTrial {
		return false
	}
	commands := trialCommands(gate.Briefing.Commands)
	return len(commands) > 0 && gate.Briefing.Tried[commands[0]] == nil && s.Spec.Issue == nil && r.mayTry(gate.Briefing.Commands)
}

// mayTry allows only confined commands, and only in a repository whose code the user is
// known to run: they have approved its commands before, or have committed in this very clone.
// A command from a settings file is its author's own text, so it must itself have been approved.
func (r *Runner) mayTry(commands state.Commands) bool {
	known, approvedBefore := r.memory().Load()
	configured := r.Settings.Setup != nil && commands.Setup != known.Approved.Setup ||
		r.Settings.Build != nil && commands.Build != known.Approved.Build ||
		r.Settings.Quality != nil && !slices.Equal(commands.Quality, known.Approved.Quality)
	if !r.Confined() || configured {
		return false
	}
	r.readReflog.Do(func() {
		// A reflog never comes with a clone, unlike a commit's author.
		actions, _ := git.Runner{Dir: r.Repo.Root}.Run(context.Background(), "log", "--walk-reflogs", "--no-show-signature", "--max-count=1000", "--format=%gs", "HEAD", "--")
		r.committedHere = strings.Contains("\n"+actions, "\ncommit")
	})
	return approvedBefore || r.committedHere
}

// Trial tries the tasks gate's commands. It gives up if they change meanwhile.
func (r *Runner) Trial(ctx context.Context) error {
	var commands state.Commands
	var due bool
	if r.Ledger.View(func(s *state.State) { commands, due = briefingOf(s).Commands, r.TrialDue(s) }); !due {
		return nil
	}
	outdated := func(s *state.State) bool { return !briefingOf(s).Equal(commands) }
	record := func(event func(command string) *state.CommandTried) error {
		return r.Ledger.Update(func(tx *ledger.Tx) error {
			for _, command := range trialCommands(commands) {
				if !outdated(tx.State) {
					tx.Record(event(command))
				}
			}
			return nil
		})
	}
	tip, err := r.tip(ctx)
	if err == nil {
		err = record(func(command string) *state.CommandTried { return &state.CommandTried{Command: command} })
	}
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_ = r.Ledger.Until(ctx, outdated)
		stop()
	}()
	found, err := r.Survey(ctx, commands, tip)
	results := map[string]*state.CheckResult{commands.Setup: found.Setup}
	for i, result := range found.Results {
		results[result.Command] = &found.Results[i]
	}
	if err != nil && ctx.Err() == nil {
		// With no commit this is never reused, so the baseline meets the error again and reports it.
		first := trialCommands(commands)[0]
		results[first], tip = &state.CheckResult{Command: first, Exit: -1, Output: err.Error()}, ""
	}
	if err := r.Ledger.Record(found.notices()...); err != nil {
		return err
	}
	return record(func(command string) *state.CommandTried {
		return &state.CommandTried{Command: command, Result: results[command], Commit: tip, Abandoned: results[command] == nil || ctx.Err() != nil}
	})
}

// triedAtGate returns the trial's results if they can serve as the first baseline at a commit.
// A failed set-up is always tried again, since the person may have fixed its cause.
func triedAtGate(s *state.State, commit string) *Survey {
	b := briefingOf(s)
	if b == nil || len(s.Baseline) > 0 || s.Spec.InPlace {
		return nil
	}
	found := &Survey{}
	for i, command := range trialCommands(s.Commands) {
		switch tried, isSetup := b.Tried[command], i == 0 && s.Commands.Setup != ""; {
		case tried == nil || tried.Result == nil || tried.Commit != commit, isSetup && !tried.Result.Green():
			return nil
		case isSetup:
			found.Setup = tried.Result
		default:
			found.Results = append(found.Results, *tried.Result)
		}
	}
	return found
}
