package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// Survey is how the project's commands do in a lane that holds no work.
type Survey struct {
	Setup   *state.CheckResult        // nil if there is no set-up, or the lane is the checkout
	Fault   *state.Failure            // why set-up failed; there are then no Results
	Results []state.CheckResult       // of Commands.BuildAndQuality, in that order
	Faults  map[string]*state.Failure // by command: the red results that are the environment's
}

// survey sets the lane up at a commit, and runs the build and each quality command once.
func (w *Workspace) survey(ctx context.Context, commit string) (found Survey, err error) {
	w.ran = map[string]*state.CheckResult{}
	err = w.Load(ctx, lane.Tree{Base: commit})
	failed, isFailure := errors.AsType[*PrepareFailed](err)
	switch {
	case isFailure && !failed.Build:
		return Survey{Setup: failed.Result, Fault: w.PrepareFailure(failed)}, nil
	case err != nil && !isFailure:
		return found, err
	}
	if found.Setup = w.ran[w.commands.Setup]; found.Setup == nil && w.commands.Setup != "" && w.Lane.Private() {
		found.Setup = &state.CheckResult{Command: w.commands.Setup, Output: "It has passed in this lane already.", At: state.Now()}
	}
	commands, built := w.commands.BuildAndQuality(), w.ran[w.commands.Build]
	place := slices.Index(commands, w.commands.Build)
	if built != nil {
		commands = slices.Delete(slices.Clone(commands), place, place+1)
	}
	if found.Results, err = w.CheckAll(ctx, commands); err == nil && built != nil {
		found.Results = slices.Insert(found.Results, place, *built)
	}
	found.Faults = map[string]*state.Failure{}
	for _, result := range found.Results {
		if !result.Green() {
			found.Faults[result.Command] = w.Fault(&result, "")
		}
	}
	return found, err
}

// notices say what to do about each command that the environment keeps red. It would otherwise just never count.
func (s Survey) notices() (events []state.Body) {
	for _, result := range s.Results {
		if fault := s.Faults[result.Command]; fault != nil {
			events = append(events, &state.Noticed{Text: fmt.Sprintf("`%s` can't pass here: %s. %s", result.Command, fault.Summary, fault.Remedy)})
		}
	}
	return events
}

// Survey tries some commands in a private lane at a commit, just as a run would begin.
func (r *Runner) Survey(ctx context.Context, commands state.Commands, commit string) (Survey, error) {
	w := &Workspace{runner: r, commands: commands, Lane: r.Lanes.Take(lane.ForProof)}
	defer r.Lanes.Put(w.Lane)
	return w.survey(ctx, commit)
}

// Baseline shows that a lane can be set up, and notes which of the build and the quality commands pass before any work.
func (r *Runner) Baseline(ctx context.Context) error {
	var commands state.Commands
	var onlyWarn, open, inPlace bool
	r.Ledger.View(func(s *state.State) {
		// Someone who resumes after the warning has accepted it.
		commands, onlyWarn, open, inPlace = s.Commands, s.Spec.Quick || len(s.Baseline) > 0, s.WorkLeft(), s.Spec.InPlace
	})
	if !open || commands.Equal(state.Commands{}) {
		return r.Ledger.Record(&state.BaselineTaken{})
	}
	tip, err := r.tip(ctx)
	if err != nil {
		return err
	}
	found := ledger.Read(r.Ledger, func(s *state.State) *Survey { return triedAtGate(s, tip) })
	if found == nil {
		found = new(Survey)
		if err := r.With(ctx, lane.ForProof, func(w *Workspace) (err error) {
			*found, err = w.survey(ctx, tip)
			return err
		}); err != nil {
			return err
		}
	}
	r.remember(*found)
	if fault := found.Fault; fault != nil {
		return fmt.Errorf("a lane cannot be set up: %s. %s, then `flowgate run`\n%s", fault.Summary, fault.Remedy, fault.Output)
	}
	taken := &state.BaselineTaken{Results: found.Results}
	for _, result := range found.Results {
		if result.Green() || inPlace {
			continue
		}
		if passes, err := r.PassesInCheckout(ctx, result.Command); err != nil {
			return err
		} else if passes {
			return r.Ledger.Record(taken, lanesCannotBuild(result.Command, onlyWarn))
		}
	}
	return r.Ledger.Record(append(found.notices(), taken)...)
}

// PassesInCheckout runs a command in the user's checkout. Where commands are confined, it can only read there.
func (r *Runner) PassesInCheckout(ctx context.Context, line string) (bool, error) {
	result, err := r.run(ctx, command{line: line, dir: r.Repo.Root, readOnly: true})
	return err == nil && result.Green(), err
}

// OnlyInCheckout explains a command that is red in a lane and green in the checkout.
func OnlyInCheckout(command string) string {
	return fmt.Sprintf("`%s` passes in your checkout but not in a lane, which lacks your uncommitted and ignored files. "+
		"Name those in .worktreeinclude, or set `setup` or `build`; or work in the checkout with `flowgate run --in-place`", command)
}

func lanesCannotBuild(command string, onlyWarn bool) state.Body {
	if onlyWarn {
		return &state.Noticed{Text: OnlyInCheckout(command)}
	}
	return &state.Paused{Reason: state.PausedLanes, Message: OnlyInCheckout(command) + "; or resume anyway with `flowgate run`"}
}
