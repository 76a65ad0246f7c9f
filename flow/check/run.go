package check

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
)

// sideBySide is how many checks of one batch run at once.
const sideBySide = 8

// try runs a command in the lane as it is, and reports whether another check ran meanwhile.
func (w *Workspace) try(ctx context.Context, line string, weight int64, timeout time.Duration) (result *state.CheckResult, overlapped bool, err error) {
	release, err := w.runner.lock.acquire(ctx, weight)
	if err != nil {
		return nil, false, err
	}
	dir := w.Lane.Dir()
	result, err = w.runner.run(ctx, command{
		line: w.runner.inLane(line, dir), dir: dir, env: append(w.Lane.Env(), lane.CheckoutVar+"="+w.runner.Repo.Root), timeout: timeout, scope: w.Scope,
	})
	if result != nil {
		result.Command = line
	}
	return result, release(), err
}

// reset removes what an earlier command left, so that it cannot make the next one pass.
func (w *Workspace) reset(ctx context.Context) error {
	if w.current {
		return nil
	}
	return w.LoadAnyway(ctx, w.tree)
}

// Once runs a command that may well fail, such as a check before the build. Its red is
// evidence too, so it is run again if its output blames a port or a lock.
func (w *Workspace) Once(ctx context.Context, line string, timeout time.Duration) (*state.CheckResult, error) {
	if err := w.reset(ctx); err != nil {
		return nil, err
	}
	w.current = false
	result, _, err := w.try(ctx, line, shared, timeout)
	if err != nil || result.Green() || !blamesPortOrLock(result.Output) {
		return result, err
	}
	return w.alone(ctx, line, timeout)
}

// Check runs a command that should pass.
func (w *Workspace) Check(ctx context.Context, line string) (*state.CheckResult, error) {
	results, err := w.CheckAll(ctx, []string{line})
	if err != nil {
		return nil, err
	}
	return &results[0], nil
}

// CheckAll runs commands that should pass, side by side. Checks share ports and
// databases, so one that is red beside another is run again alone, and that result counts.
func (w *Workspace) CheckAll(ctx context.Context, lines []string) ([]state.CheckResult, error) {
	if err := w.reset(ctx); err != nil || len(lines) == 0 {
		return nil, err
	}
	w.current = false
	results, suspect := make([]state.CheckResult, len(lines)), make([]bool, len(lines))
	var running errgroup.Group
	running.SetLimit(sideBySide)
	for i, line := range lines {
		running.Go(func() error {
			result, overlapped, err := w.try(ctx, line, shared, 0)
			if err == nil {
				results[i], suspect[i] = *result, !result.Green() && (overlapped || len(lines) > 1 || blamesPortOrLock(result.Output))
			}
			return err
		})
	}
	err := running.Wait()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// If the files have changed, one check may have seen another's changes, or the lane was deleted meanwhile.
	changed := err != nil
	if !changed && (len(lines) > 1 || !results[0].Green() && !suspect[0]) {
		if changed, err = w.Lane.Changed(ctx); err != nil {
			return nil, err
		}
	}
	for i, line := range lines {
		if changed || suspect[i] {
			result, err := w.aloneUntilPortIsFree(ctx, line)
			if err != nil {
				return nil, err
			}
			results[i] = *result
		}
	}
	return results, nil
}

// alone runs a command on a reset lane, with no other check beside it.
func (w *Workspace) alone(ctx context.Context, line string, timeout time.Duration) (*state.CheckResult, error) {
	if err := w.reset(ctx); err != nil {
		return nil, err
	}
	w.current = false
	result, _, err := w.try(ctx, line, exclusive, timeout)
	return result, err
}

// aloneUntilPortIsFree is like alone. While the output blames a port that a running agent may
// hold, it tries again each time that one of them ends.
func (w *Workspace) aloneUntilPortIsFree(ctx context.Context, line string) (*state.CheckResult, error) {
	for {
		calls := ledger.Read(w.runner.Ledger, runningCalls)
		result, err := w.alone(ctx, line, 0)
		if err != nil || result.Green() || !portTaken().MatchString(result.Output) || len(calls) == 0 {
			return result, err
		}
		err = w.runner.Ledger.Until(ctx, func(s *state.State) bool {
			return slices.ContainsFunc(calls, func(id int) bool { return !s.Call(id).Ended.IsZero() })
		})
		if err != nil {
			return nil, err
		}
	}
}

func runningCalls(s *state.State) (ids []int) {
	for _, call := range s.Running() {
		ids = append(ids, call.ID)
	}
	return ids
}

// CheckInOrder runs commands one after another. What one starts, such as a server, lives until the last has ended.
func (w *Workspace) CheckInOrder(ctx context.Context, lines []string) (results []state.CheckResult, err error) {
	if err := w.reset(ctx); err != nil {
		return nil, err
	}
	w.current, w.Scope = false, proc.NewScope(w.runner.Owner)
	defer func() {
		w.Scope.Close()
		w.Scope = nil
	}()
	for _, line := range lines {
		result, _, err := w.try(ctx, line, exclusive, 0)
		if err != nil {
			return nil, err
		}
		results = append(results, *result)
	}
	return results, nil
}
