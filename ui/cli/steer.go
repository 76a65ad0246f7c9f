package cli

import (
	"math"
	"strings"

	"github.com/spf13/cobra"

	"flowgate/flow/control"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

// steerRequest is what a steering command asks of a spec, and what to print once it is accepted.
type steerRequest struct {
	control.Command
	confirmation string
}

// steerCommand completes a command that sends one request to a spec, running or not.
func steerCommand(cmd *cobra.Command, decide func(s *state.State, args []string) (steerRequest, error)) *cobra.Command {
	var target, as string
	specFlag(cmd, &target)
	asFlag(cmd, &as)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		p, name, s, err := openSpec(ctx, target)
		if err != nil {
			return err
		}
		request, err := decide(s, args)
		if err != nil {
			return err
		}
		running, err := p.send(ctx, name, p.person(ctx, as), request.Command)
		if card := s.Owner(request.Card); (request.Verb == control.Note || request.Verb == control.Retry) && (s.Finished() || card != nil && card.Status == state.Done) {
			err = suggestChange(s, err)
		}
		if err != nil {
			return err
		}
		if s, err = p.Load(ctx, name); err != nil {
			return failed(err)
		}
		return confirm(request, name, s, running)
	}
	return cmd
}

func specFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "spec", "", "the spec's `name` (default: the current one)")
	completeFlag(cmd, "spec", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return specNames(cmd, nil, typed)
	})
}

func confirm(request steerRequest, name string, s *state.State, running bool) error {
	lines := []string{text.Line(request.confirmation)}
	switch {
	case request.Verb == control.Answer && s.OpenQuestion() != nil:
		lines = append(append(lines, ""), narrate.Summary(s)...)
	case !running && s.Outcome() != state.Complete:
		lines = append(lines, "Nothing is running now: `flowgate run "+text.Quote(name)+"` resumes it.")
	}
	return show(lines...)
}

func pauseCommand() *cobra.Command {
	return steerCommand(&cobra.Command{
		Use:     "pause",
		Short:   "Pause once the running tasks have finished",
		Long:    `Let the running tasks finish and land, and start no others. run resumes.`,
		Example: `  flowgate pause --spec oauth-login`,
		Args:    argCount(0, 0),
	}, func(s *state.State, _ []string) (steerRequest, error) {
		return steerRequest{control.Command{Verb: control.Pause}, "Paused " + s.Spec.Name + ": running tasks finish, and no others start."}, nil
	})
}

func cancelCommand() *cobra.Command {
	return steerCommand(&cobra.Command{
		Use:   "cancel",
		Short: "Stop now, and delete nothing",
		Long: `Stop every agent and check now. The documents, the commits and the journal all
stay, and run resumes from there.`,
		Example: `  flowgate cancel`,
		Args:    argCount(0, 0),
	}, func(s *state.State, _ []string) (steerRequest, error) {
		return steerRequest{control.Command{Verb: control.Cancel}, "Stopped " + s.Spec.Name + ". Nothing was deleted."}, nil
	})
}

func noteCommand() *cobra.Command {
	var now bool
	cmd := &cobra.Command{
		Use:   "note TASK TEXT",
		Short: "Tell a task's builder something",
		Long: `Leave a note for the task's next attempt. With --now, the running attempt is
stopped and begins again with the note.`,
		Example: `  flowgate note 2.3 "Use the clock in internal/timeutil"
  flowgate note 2.3 --now "Leave the migrations alone"`,
		Args:              argCount(2, math.MaxInt),
		ValidArgsFunction: taskIDs(unfinished),
	}
	cmd.Flags().BoolVar(&now, "now", false, "restart the running attempt with the note")
	return steerCommand(cmd, func(_ *state.State, args []string) (steerRequest, error) {
		note := control.Command{Verb: control.Note, Card: args[0], Text: strings.Join(args[1:], " "), Now: now}
		return steerRequest{note, "Task " + args[0] + " has your note."}, nil
	})
}

func retryCommand() *cobra.Command {
	var mended bool
	cmd := &cobra.Command{
		Use:   "retry [TASK [NOTE]]",
		Short: "Try a blocked task again",
		Long: `Give a blocked or skipped task fresh attempts, with a note if you have one. With
no task, try again all that is stuck: blocked tasks, a document that was not
written, and reviews that did not pass.

If you have fixed the task yourself in its lane, --mended calls no builder:
what you left there is checked like any other work, and lands if it is proven.`,
		Example: `  flowgate retry
  flowgate retry 2.3 "The test database is up now"
  flowgate retry 2.3 --mended`,
		Args:              argCount(0, math.MaxInt),
		ValidArgsFunction: taskIDs(func(c *state.Card) bool { return c.Status == state.Blocked || c.Status == state.Skipped }),
	}
	cmd.Flags().BoolVar(&mended, "mended", false, "check what you left in the task's lane")
	return steerCommand(cmd, func(_ *state.State, args []string) (steerRequest, error) {
		switch {
		case mended:
			task := optional(args)
			return steerRequest{control.Command{Verb: control.FixedByHand, Card: task}, "Task " + task + " will be checked as you left it."}, argCount(1, 1)(cmd, args)
		case len(args) == 0:
			return steerRequest{control.Command{Verb: control.Retry}, "Everything that was stuck will be tried again."}, nil
		}
		return retry(args[0], strings.Join(args[1:], " ")), nil
	})
}

func retry(task, note string) steerRequest {
	return steerRequest{control.Command{Verb: control.Retry, Card: task, Text: note}, "Task " + task + " will be tried again."}
}

func skipCommand() *cobra.Command {
	return steerCommand(&cobra.Command{
		Use:   "skip TASK",
		Short: "Skip a task",
		Long: `Skip a task, so that those after it can start. It stays unticked and is never
shown as done. retry restores it. Both work at the tasks gate too.`,
		Example:           `  flowgate skip 2.3`,
		Args:              argCount(1, 1),
		ValidArgsFunction: taskIDs(unfinished),
	}, func(_ *state.State, args []string) (steerRequest, error) {
		return steerRequest{control.Command{Verb: control.Skip, Card: args[0]}, "Task " + args[0] + " is skipped; it is not done."}, nil
	})
}

func doneCommand() *cobra.Command {
	return steerCommand(&cobra.Command{
		Use:   "done TASK",
		Short: "Say that you have done a [HUMAN] task",
		Long: `No agent gets a [HUMAN] task, and the tasks that need it wait. This ticks it on
your word, so that they can start. It is never shown as checked.`,
		Example:           `  flowgate done 1.2 && flowgate run`,
		Args:              argCount(1, 1),
		ValidArgsFunction: taskIDs(func(c *state.Card) bool { return c.Kind == plan.Human && c.Status != state.Done }),
	}, func(_ *state.State, args []string) (steerRequest, error) {
		return steerRequest{control.Command{Verb: control.Done, Card: args[0]}, "Task " + args[0] + " is ticked as done by you."}, nil
	})
}

func undoCommand() *cobra.Command {
	return steerCommand(&cobra.Command{
		Use:   "undo TASK",
		Short: "Revert a task's commit",
		Long: `Revert a landed task with a new commit; no history is rewritten. The task is
unticked, and waits for you to retry or skip it.`,
		Example:           `  flowgate undo 2.3 && flowgate retry 2.3 "Keep the old endpoint working"`,
		Args:              argCount(1, 1),
		ValidArgsFunction: taskIDs(func(c *state.Card) bool { return c.Status == state.Done && c.Commit != "" }),
	}, func(_ *state.State, args []string) (steerRequest, error) {
		return steerRequest{control.Command{Verb: control.Undo, Card: args[0]}, "Task " + args[0] + " is undone, and waits for you to retry or skip it."}, nil
	})
}

func unfinished(c *state.Card) bool { return c.Status != state.Done && c.Status != state.Skipped }
