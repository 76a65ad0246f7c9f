package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/host"
	"flowgate/state/config"
	"flowgate/ui/tui"
)

func runCommand() *cobra.Command {
	var (
		create  bool
		options control.Options
		shown   display
		yes     bool
		follow  bool
	)
	cmd := &cobra.Command{
		Use:   "run [SPEC | PLAN.md]",
		Short: "Resume a spec, or run an existing plan file",
		Long: `Resume a spec from wherever it stopped, by default the current one. Flags
given earlier still hold, and a pause is lifted.

Given the path of a plan, run it and tick its tasks in the same file. The plans
of CurdX Flow, smart-ralph, spec-kit, Kiro, OpenSpec, ralphex, superpowers, GSD,
Conductor and Ralph run as they are. The planner turns any other document into
a plan. The tasks gate lists every command that flowgate will run.

If the spec is running already, the TUI attaches to it and a headless run exits
with code 2. Either way --budget takes effect at once.`,
		Example: `  flowgate run
  flowgate run oauth-login --budget 50
  flowgate run PLAN.md --yes --json > events.jsonl`,
		Args:              argCount(0, 1),
		ValidArgsFunction: specsOrFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openOrCreate(cmd.Context(), create, shown.interactive())
			if err != nil {
				return err
			}
			var following []control.Command
			if follow {
				following = append(following, control.Command{Verb: control.Follow, Open: true})
			}
			return p.resume(cmd.Context(), optional(args), options, flow.Mode{Yes: yes, Resume: true}, shown, following...)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve the tasks gate, and so the commands that it lists")
	cmd.Flags().BoolVar(&follow, "follow", false, "then push, open a pull request and keep it green, as follow does")
	initFlag(cmd, &create)
	buildFlags(cmd, &options)
	shown.flags(cmd)
	return cmd
}

func attachCommand() *cobra.Command {
	var shown display
	cmd := &cobra.Command{
		Use:   "attach [SPEC]",
		Short: "Watch a spec, from any terminal",
		Long: `Open a spec on what happened while you were away. Any number of people can
attach, and they see one another's comments. Leaving stops nothing.

Headless, it prints what has happened and follows the run to its end. It then
starts nothing, and its exit code is the run's.`,
		Example: `  flowgate attach
  flowgate attach oauth-login --as Sam --read-only
  flowgate attach --json | jq -r .type`,
		Args:              argCount(0, 1),
		ValidArgsFunction: specNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			p, err := openProject(ctx)
			if err != nil {
				return err
			}
			name, err := p.Find(optional(args))
			if err != nil {
				return err
			}
			if shown.interactive() {
				return p.newBackend(ctx, shown).show(ctx, tui.Options{Spec: name})
			}
			return p.follow(ctx, name, shown)
		},
	}
	asFlag(cmd, &shown.as)
	cmd.Flags().BoolVar(&shown.readOnly, "read-only", false, "watch without being able to change anything")
	shown.flags(cmd)
	return cmd
}

// launch is a spec that is ready for a coordinator.
type launch struct {
	name     string
	mode     flow.Mode
	fresh    bool // its journal is new, so its first events are printed too
	autoplay bool // headless, a simulated user answers and approves
}

// run works on a spec: detached behind the TUI, or else in the foreground.
func (p project) run(ctx context.Context, l launch, shown display) error {
	if shown.interactive() {
		return p.watch(ctx, l, shown)
	}
	return p.runHeadless(ctx, l, shown)
}

func (p project) resume(ctx context.Context, target string, options control.Options, mode flow.Mode, shown display, following ...control.Command) error {
	p.mentionIgnored()
	known, err := p.Find(target)
	fresh := err != nil || !p.Journal(known).Exists()
	if err == nil && fresh && shown.interactive() && len(following) == 0 {
		return p.watchNew(ctx, newPlan{target, options, mode}, known, shown)
	}
	name, err := p.prepare(ctx, target, options)
	if running, ok := errors.AsType[alreadyRunning](err); ok {
		if err := p.beginFollowing(ctx, running.name, following); err != nil {
			return err
		} else if len(following) > 0 && !shown.interactive() {
			warn("the run that is under way follows the pull request")
		}
		return p.join(ctx, running, options.Flags.Budget, mode, shown)
	} else if err != nil {
		return err
	}
	if err := p.beginFollowing(ctx, name, following); err != nil {
		return err
	}
	return p.run(ctx, launch{name: name, mode: mode, fresh: fresh}, shown)
}

// prepare takes a spec or a plan through its preflight, or returns alreadyRunning.
func (p project) prepare(ctx context.Context, target string, options control.Options) (name string, err error) {
	err = retryWhileBusy(func() error {
		if name, err = p.Resume(ctx, target, options); isBusy(err) {
			if known, _ := p.Find(target); host.Serving(ctx, p.Journal(known)) {
				return alreadyRunning{known, err}
			}
		}
		return err
	})
	return name, err
}

// alreadyRunning says that another coordinator serves a spec.
type alreadyRunning struct {
	name string
	error
}

// join handles `run` on a spec that is already running.
func (p project) join(ctx context.Context, running alreadyRunning, budget config.Budget, mode flow.Mode, shown display) error {
	if budget != (config.Budget{}) {
		if _, err := p.send(ctx, running.name, p.person(ctx, ""), control.Command{Verb: control.Raise, Budget: budget}); err != nil {
			return err
		}
		warn(fmt.Sprintf("the budget of %s is now %s", running.name, budget))
	}
	if !shown.interactive() {
		return running // exit code 0 would say that the work is done
	}
	return p.watch(ctx, launch{name: running.name, mode: mode}, shown)
}
