package cli

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"flowgate/flow/control"
	"flowgate/interview"
)

func startCommand() *cobra.Command {
	var (
		start            control.Start
		shown            display
		fromEpic, create bool
	)
	cmd := &cobra.Command{
		Use:   "start GOAL",
		Short: "Start a spec from a goal",
		Long: `Start a spec: a short interview, then research, requirements, design and tasks
for you to approve, then the build. The goal is your own words, or a Markdown
file that holds them, or the URL of a GitHub issue. The commands of a plan that
comes from an issue always wait for your approval, even with --quick.

A small job has only the plan and its gate, with the same proof. That is the
default for a trivial goal, and the interview's last question offers it for any
other. --small and --full choose in advance.

The commits go to the feature branch that is checked out, or else to a new one,
feat/NAME, and never to the default branch. --new-branch always makes a new one.
Headless, the run stops with exit code 3 whenever it needs you: reply with
answer, approve or revise, and resume with run.`,
		Example: `  flowgate start "Add Google and Microsoft sign-in"
  flowgate start --quick --name typo "Fix the typo in the welcome mail"
  flowgate start --small "Night work counts as negative time"
  flowgate start ideas/search.md --worktree
  flowgate start --issue 214
  flowgate start --epic billing`,
		Args:              argCount(0, math.MaxInt),
		ValidArgsFunction: markdownFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openOrCreate(cmd.Context(), create, shown.interactive())
			if err != nil {
				return err
			}
			if !fromEpic {
				start.Goal, err = readGoal(args)
			} else if start.Epic = strings.Join(args, " "); start.Epic == "" {
				start.Epic, err = p.currentEpic()
			}
			if err != nil {
				return err
			}
			return p.start(cmd.Context(), start, shown)
		},
	}
	goalFlags(cmd, &start)
	f := cmd.Flags()
	choiceFlag(cmd, "small", &start.Size, control.Small, "write only a plan, with one gate")
	choiceFlag(cmd, "full", &start.Size, control.Full, "write all four documents, even for a trivial goal")
	cmd.MarkFlagsMutuallyExclusive("small", "full")
	f.Func("intent", "the `kind` of work: bug-fix, trivial, refactor, greenfield or mid-sized", func(value string) (err error) {
		start.Intent, err = interview.ParseIntent(value)
		return err
	})
	f.Func("tasks-size", "the `size` of the plan's tasks: fine or coarse", func(value string) error {
		if start.TasksSize = value; value != "fine" && value != "coarse" {
			return errors.New("choose fine or coarse")
		}
		return nil
	})
	f.StringVar(&start.Issue, "issue", "", "take the goal from the GitHub issue with this `number` or URL")
	f.BoolVar(&fromEpic, "epic", false, "start the next ready spec of the epic given as GOAL, or of the current one")
	offer(cmd, "intent", "bug-fix", "trivial", "refactor", "greenfield", "mid-sized")
	offer(cmd, "tasks-size", "fine", "coarse")
	initFlag(cmd, &create)
	buildFlags(cmd, &start.Options)
	shown.flags(cmd)
	return cmd
}

func triageCommand() *cobra.Command {
	start := control.Start{Triage: true}
	var shown display
	cmd := &cobra.Command{
		Use:   "triage GOAL",
		Short: "Split a big goal into an epic of specs",
		Long: `Split a goal that is too big for one spec into an epic: specs with their goals,
boundaries, interfaces and dependencies, in specs/_epics/NAME/epic.md. It has
one gate. Once you approve it, start its specs from home or with start --epic.`,
		Example: `  flowgate triage "Move billing to usage-based pricing"
  flowgate triage roadmap/billing.md --name billing`,
		Args:              argCount(1, math.MaxInt),
		ValidArgsFunction: markdownFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openProject(cmd.Context())
			if err != nil {
				return err
			}
			if start.Goal, err = readGoal(args); err != nil {
				return err
			}
			return p.start(cmd.Context(), start, shown)
		},
	}
	goalFlags(cmd, &start)
	agentFlags(cmd, &start.Flags)
	shown.flags(cmd)
	return cmd
}

func goalFlags(cmd *cobra.Command, start *control.Start) {
	f := cmd.Flags()
	f.StringVar(&start.Name, "name", "", "the `name` of its folder and branch (default: from the goal)")
	f.BoolVar(&start.Quick, "quick", false, "ask nothing: an agent's review stands in for each gate")
	choiceFlag(cmd, "new-branch", &start.Place, control.NewBranch, "work on a new branch in this checkout")
	choiceFlag(cmd, "worktree", &start.Place, control.NewWorktree, "work on a new branch in a worktree of its own")
	choiceFlag(cmd, "stay", &start.Place, control.ThisBranch, "work on the feature branch that is checked out")
	cmd.MarkFlagsMutuallyExclusive("new-branch", "worktree", "stay")
}

// choiceFlag adds a switch that stores one of several choices.
func choiceFlag[T any](cmd *cobra.Command, name string, chosen *T, choice T, usage string) {
	cmd.Flags().BoolFunc(name, usage, func(value string) error {
		on, err := strconv.ParseBool(value)
		if on {
			*chosen = choice
		}
		return err
	})
}

// start makes a spec, and runs it.
func (p project) start(ctx context.Context, start control.Start, shown display) error {
	p.mentionIgnored()
	if shown.interactive() && p.needsForm(ctx, start) {
		return p.openForm(ctx, &start)
	}
	name, err := p.Start(ctx, start)
	if err != nil {
		return err
	}
	return p.run(ctx, launch{name: name, fresh: true}, shown)
}

// needsForm reports whether a person has yet to give the goal, or to say
// whether the work belongs on the feature branch that they are on.
func (p project) needsForm(ctx context.Context, start control.Start) bool {
	switch {
	case start.Epic != "" || start.Triage || start.Issue != "":
		return false
	case strings.TrimSpace(start.Goal) == "":
		return true
	case start.Quick || start.Place != "":
		return false
	}
	repo, err := p.RepoStatus(ctx)
	return err == nil && slices.Contains(repo.Places, control.ThisBranch)
}
