package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
)

// Workspace is a lane in use. It knows what the lane holds, and resets it only
// when something may have changed that. It is not safe for concurrent use.
type Workspace struct {
	Lane lane.Lane
	// Scope, if set, lets what a check starts live on until Close, and keeps its files.
	Scope *proc.Scope

	runner   *Runner
	commands state.Commands
	tree     lane.Tree // as last loaded
	current  bool      // the lane holds just that tree
	prepared error     // how preparing it ended

	ran map[string]*state.CheckResult // by command: how set-up and the build did, if a survey wants to know
}

// PrepareFailed means that the set-up or the build command failed in a lane.
type PrepareFailed struct {
	Build  bool // otherwise it was set-up
	Result *state.CheckResult
}

// Step names the command that failed.
func (e *PrepareFailed) Step() string {
	if e.Build {
		return "the build command"
	}
	return "the set-up command"
}

func (e *PrepareFailed) Error() string {
	return fmt.Sprintf("%s `%s` fails in a fresh clone (%s). %s\n%s", e.Step(), e.Result.Command, e.Result.Ending(), setupRemedy, e.Result.Output)
}

const setupRemedy = "Correct the `setup` or `build` setting, or run with --in-place"

// Open lends a lane of a kind. Once a plan is in force, that of an in-place run is the checkout.
func (r *Runner) Open(kind lane.Kind) *Workspace {
	w := &Workspace{runner: r}
	var inPlace bool
	r.Ledger.View(func(s *state.State) { w.commands, inPlace = s.Commands, s.Spec.InPlace && s.Accepted != "" })
	if w.Lane = r.Lanes.Checkout(); !inPlace {
		w.Lane = r.Lanes.Take(kind)
	}
	return w
}

// Close gives the lane back. The checkout is left on the branch's tip: work that has not landed is under its ref.
func (w *Workspace) Close(ctx context.Context) error {
	w.Scope.Close()
	if w.Lane.Private() || w.tree.Base == "" {
		w.runner.Lanes.Put(w.Lane)
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	tip, err := w.runner.tip(ctx)
	if err != nil {
		return err
	}
	return w.Lane.Reset(ctx, lane.Tree{Base: tip})
}

func (r *Runner) tip(ctx context.Context) (string, error) {
	branch := ledger.Read(r.Ledger, func(s *state.State) string { return s.Spec.Branch })
	return r.Repo.TipOfRun(ctx, branch, func() string { return ledger.Read(r.Ledger, (*state.State).Tip) })
}

// With lends use a lane of a kind.
func (r *Runner) With(ctx context.Context, kind lane.Kind, use func(*Workspace) error) error {
	w := r.Open(kind)
	return errors.Join(use(w), w.Close(ctx))
}

// WithPrivate is like With, but never lends the checkout. It is for commits that are not on the branch.
func (r *Runner) WithPrivate(ctx context.Context, kind lane.Kind, use func(*Workspace) error) error {
	w := &Workspace{runner: r, Lane: r.Lanes.Take(kind), commands: ledger.Read(r.Ledger, func(s *state.State) state.Commands { return s.Commands })}
	return errors.Join(use(w), w.Close(ctx))
}

// Load makes the lane hold a tree and the spec's documents, set up and built. If
// either command fails, the error is a *PrepareFailed and the files are there all the
// same. A build that has never passed doesn't fail: making it pass may be the plan's job.
func (w *Workspace) Load(ctx context.Context, tree lane.Tree) error {
	tree.Work = cmp.Or(tree.Work, tree.Base)
	// Others use the checkout too, so what it holds is never taken on trust.
	if w.current && w.Lane.Private() && w.tree.Base == tree.Base && w.tree.Work == tree.Work {
		return w.prepared
	}
	if w.Scope != nil && w.tree.Base != "" {
		tree.Keep = lane.KeepAll
	}
	var buildCounts bool
	w.runner.Ledger.View(func(s *state.State) {
		buildCounts = s.Counts(w.commands.Build)
		if tree.Overlay == nil {
			tree.Overlay = w.runner.Files.Uncommitted(s)
		}
	})
	w.tree, w.current = tree, false
	err := w.resetAndPrepare(ctx)
	if errors.Is(err, lane.ErrWiped) {
		err = w.resetAndPrepare(ctx)
	}
	failed, isFailure := errors.AsType[*PrepareFailed](err)
	if isFailure && failed.Build && !buildCounts {
		err = nil
	}
	w.current, w.prepared = err == nil || isFailure, err
	return err
}

func (w *Workspace) resetAndPrepare(ctx context.Context) error {
	if err := w.Lane.Reset(ctx, w.tree); err != nil {
		return err
	}
	return w.Lane.Prepare(ctx, lane.Preparation{Setup: w.commands.Setup, Build: w.commands.Build, Run: func(line string) error { return w.prepare(ctx, line) }})
}

// LoadAnyway is like Load, but ignores a failure of set-up or the build.
// An agent or a hook can do without them, and may be there to fix them.
func (w *Workspace) LoadAnyway(ctx context.Context, tree lane.Tree) error {
	err := w.Load(ctx, tree)
	if _, failed := errors.AsType[*PrepareFailed](err); failed {
		return nil
	}
	return err
}

func (w *Workspace) prepare(ctx context.Context, line string) error {
	r, dir := w.runner, w.Lane.Dir()
	if err := r.Ledger.Record(&state.LanePreparing{Lane: dir, Command: line}); err != nil {
		return err
	}
	result, err := r.run(ctx, command{line: line, dir: dir, env: append(w.Lane.Env(), lane.CheckoutVar+"="+r.Repo.Root)})
	if w.ran != nil {
		w.ran[line] = result
	}
	if err = cmp.Or(err, r.Ledger.Record(&state.LanePreparing{Lane: dir})); err == nil && !result.Green() {
		return &PrepareFailed{Build: line != w.commands.Setup, Result: result}
	}
	return err
}

// Use returns the lane for an agent to work in. The next Load resets it.
func (w *Workspace) Use() lane.Lane {
	w.current = false
	return w.Lane
}

// RunHooks has the user's commit hooks see the tree that is loaded. They are confined like checks.
func (w *Workspace) RunHooks(ctx context.Context, hooks lane.Hooks) (lane.Hooked, error) {
	hooks.Mask = w.runner.Lanes.Masker()
	hooks.Run = func(cmd proc.Cmd, gitDir string) (proc.Result, error) {
		cmd.Dir, cmd.Env, cmd.Owner = w.Lane.Dir(), append(git.Environ(), w.Lane.Env()...), w.runner.Owner
		cmd.Writable = w.runner.writable(cmd.Dir, gitDir)
		return proc.Run(ctx, cmd)
	}
	hooked, err := w.Use().RunHooks(ctx, hooks)
	if !errors.Is(err, lane.ErrWiped) {
		return hooked, err
	}
	if err := w.reset(ctx); err != nil {
		return lane.Hooked{}, err
	}
	return w.Use().RunHooks(ctx, hooks)
}

// Try runs a command that a person has asked for before the run, in a private lane that is prepared with some commands.
func (r *Runner) Try(ctx context.Context, commands state.Commands, line string) (*state.CheckResult, error) {
	tip, err := r.tip(ctx)
	if err != nil {
		return nil, err
	}
	switch line {
	case commands.Setup:
		commands = state.Commands{}
	case commands.Build:
		commands.Build = ""
	}
	w := &Workspace{runner: r, commands: commands, Lane: r.Lanes.Take(lane.ForProof)}
	defer r.Lanes.Put(w.Lane)
	if err := w.Load(ctx, lane.Tree{Base: tip, Overlay: ledger.Read(r.Ledger, r.Files.Documents)}); err != nil {
		return nil, err
	}
	return w.Once(ctx, line, 0)
}
