package cli

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/text"
)

func changeCommand() *cobra.Command {
	var (
		options      control.Options
		shown        display
		target       string
		yes, discard bool
	)
	cmd := &cobra.Command{
		Use:   "change TEXT",
		Short: "Ask for one more change to a running or finished spec",
		Long: `Have the planner turn your words into new tasks at the end of the plan. Once you
approve them at the tasks gate, they are built, proven, committed and reviewed
on the same branch. If the change contradicts the requirements or the design,
that passage is amended under the same approval.

Headless and without --yes, it stops at the gate with exit code 3. Then approve,
revise or change --discard settles the new tasks, and run resumes the work.`,
		Example: `  flowgate change "Take a context in Store.Rotate"
  flowgate change --spec oauth-login --yes --headless "Log every refused token"
  flowgate change --discard`,
		Args: func(cmd *cobra.Command, args []string) error {
			if discard {
				return argCount(0, 0)(cmd, args)
			}
			return argCount(1, math.MaxInt)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			p, name, s, err := openStartedSpec(ctx, target)
			if err != nil {
				return err
			}
			if discard {
				if _, err := p.send(ctx, name, p.person(ctx, shown.as), control.Command{Verb: control.WithdrawChanges}); err != nil {
					return err
				}
				return say("The change requests that had no approved task are withdrawn.")
			}
			return p.change(ctx, s, control.Command{Verb: control.RequestChange, Text: strings.Join(args, " "), Yes: yes}, options, shown)
		},
	}
	specFlag(cmd, &target)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve the new tasks, and so the commands that they run")
	cmd.Flags().BoolVar(&discard, "discard", false, "withdraw the requests that have no approved task yet")
	asFlag(cmd, &shown.as)
	buildFlags(cmd, &options)
	shown.flags(cmd)
	return cmd
}

// change records a request, and then runs the spec or joins its coordinator.
func (p project) change(ctx context.Context, s *state.State, request control.Command, options control.Options, shown display) error {
	name, by := s.Spec.Name, p.person(ctx, shown.as)
	running, err := p.send(ctx, name, by, request)
	if err != nil {
		return err
	}
	if !running || shown.interactive() {
		err := p.resume(ctx, name, options, flow.Mode{Yes: request.Yes, Resume: true}, shown)
		if !errors.As(err, new(alreadyRunning)) {
			return err
		}
	}
	// Requests are planned in rounds, so one that is at the gate would hold this one up.
	// A refusal leaves that gate in the summary.
	if proposal := s.OpenProposal(); proposal != nil && request.Yes {
		_, _ = p.send(ctx, name, by, control.Command{Verb: control.ApproveChanges, Hash: proposal.Hash})
	}
	return p.printUntil(ctx, name, shown, s.Seq, func(s *state.State) bool {
		return len(s.Changes.Waiting()) == 0 || s.Outcome() == state.Waiting || s.Pause != nil
	})
}

// suggestChange adds to a refusal the command that does apply once a plan is approved.
func suggestChange(s *state.State, err error) error {
	if err == nil || s.Accepted == "" {
		return err
	}
	return errors.Join(err, errors.New("to change work that has landed: flowgate change --spec "+text.Quote(s.Spec.Name)+` "WHAT TO CHANGE"`))
}

// changeStatus is a change request and its fate, as `status --json` gives them.
type changeStatus struct {
	*state.ChangeRequest
	state.ChangeFate
}

func changeStatuses(s *state.State) (all []changeStatus) {
	for _, r := range s.Changes.Requests {
		all = append(all, changeStatus{r, s.ChangeFate(r)})
	}
	return all
}
