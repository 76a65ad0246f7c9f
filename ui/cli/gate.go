package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/text"
)

func approveCommand() *cobra.Command {
	var hash string
	cmd := &cobra.Command{
		Use:   "approve",
		Short: "Approve the document at its gate",
		Long: `Approve the document that waits at its gate. An approval belongs to that exact
text: change the text, and the gate returns.

With --hash, it is refused unless the text is still the one that you read.
status SPEC shows the hash; its first seven characters are enough.`,
		Example: `  flowgate approve
  flowgate approve --spec oauth-login --hash 3f9a1c27`,
		Args: argCount(0, 0),
	}
	cmd.Flags().StringVar(&hash, "hash", "", "approve only the text with this `hash`")
	return steerCommand(cmd, func(s *state.State, _ []string) (steerRequest, error) {
		// An empty --hash is a script's unset variable, and must not approve whatever is there.
		if cmd.Flags().Changed("hash") {
			const shortest = 7
			if len(hash) < shortest {
				return steerRequest{}, fmt.Errorf("--hash needs at least the first %d characters of the hash that `flowgate status %s` shows", shortest, text.Quote(s.Spec.Name))
			}
			hash = strings.ToLower(hash)
		}
		if s.OpenProposal() != nil {
			return steerRequest{control.Command{Verb: control.ApproveChanges, Hash: hash}, "Approved the new tasks."}, nil
		}
		d, err := atGate(s)
		if err != nil {
			return steerRequest{}, err
		}
		return steerRequest{control.Command{Verb: control.Approve, Document: d.Phase, Hash: hash}, "Approved " + d.Path + "."}, nil
	})
}

func reviseCommand() *cobra.Command {
	var full bool
	cmd := &cobra.Command{
		Use:   "revise [WHAT TO CHANGE]",
		Short: "Ask for changes to the document at its gate",
		Long: `Send the document at its gate back to its writer, with your words and every open
comment. The writer edits it, and it returns to the gate.

With --full, a small job that has proved large becomes a full one: it gets
research, requirements and a design, and its plan is rewritten from them.`,
		Example: `  flowgate revise "Split the cache out of the token store"
  flowgate revise --full`,
		Args: func(cmd *cobra.Command, args []string) error {
			if full {
				return argCount(0, 0)(cmd, args)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "make the small job at its gate a full one")
	return steerCommand(cmd, func(s *state.State, args []string) (steerRequest, error) {
		if full {
			return steerRequest{control.Command{Verb: control.MakeFull}, s.Spec.Name + " is now a full job, and begins with its research."}, nil
		}
		if s.OpenProposal() != nil {
			return steerRequest{control.Command{Verb: control.ReviseChanges, Text: strings.Join(args, " ")}, "The new tasks go back to the planner."}, nil
		}
		d, err := atGate(s)
		if err != nil {
			return steerRequest{}, suggestChange(s, err)
		}
		revise := control.Command{Verb: control.Revise, Document: d.Phase, Text: strings.Join(args, " ")}
		return steerRequest{revise, d.Path + " goes back to its writer."}, nil
	})
}

func atGate(s *state.State) (*state.Document, error) {
	if d := s.OpenGate(); d != nil {
		return d, nil
	}
	return nil, fmt.Errorf("no document of %s is at its gate: `flowgate status %s` shows what comes next", s.Spec.Name, text.Quote(s.Spec.Name))
}

func answerCommand() *cobra.Command {
	var (
		enough bool
		task   string
	)
	cmd := &cobra.Command{
		Use:   "answer NUMBER | TEXT",
		Short: "Answer the open question",
		Long: `Answer the question that waits for you, with an option's number or your own
words. An empty answer ("") skips it.

When a task is blocked on a question, your answer is its note and it is tried
again.`,
		Example: `  flowgate answer 2
  flowgate answer "Link the accounts once the user confirms"
  flowgate answer --enough`,
		Args: func(cmd *cobra.Command, args []string) error {
			if enough {
				return argCount(0, 0)(cmd, args)
			}
			return argCount(1, math.MaxInt)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&enough, "enough", false, "ask no more interview questions")
	cmd.Flags().StringVar(&task, "task", "", "the `id` of the blocked task that you answer, if there are several")
	completeFlag(cmd, "task", taskIDs(isBlocked))
	return steerCommand(cmd, func(s *state.State, args []string) (steerRequest, error) {
		words := strings.Join(args, " ")
		switch q := s.OpenQuestion(); {
		case enough:
			return steerRequest{control.Command{Verb: control.Enough}, "The interview skips to its last question."}, nil
		case task != "":
			return retry(task, words), nil
		case q != nil:
			return answer(q, words)
		}
		return answerBlocked(s, words)
	})
}

func answer(q *state.Question, words string) (steerRequest, error) {
	if n, err := strconv.Atoi(words); err == nil && len(q.Options) > 0 {
		if n < 1 || n > len(q.Options) {
			return steerRequest{}, fmt.Errorf("there is no option %d: choose from 1 to %d, or answer in words", n, len(q.Options))
		}
		words = q.Options[n-1].Text
	}
	o := steerRequest{control.Command{Verb: control.Answer, ID: q.ID, Text: words}, fmt.Sprintf("Answered (%s): %s", q.Topic, words)}
	if words == "" {
		o.confirmation = fmt.Sprintf("Skipped (%s).", q.Topic)
	}
	return o, nil
}

func answerBlocked(s *state.State, words string) (steerRequest, error) {
	var blocked []string
	for _, c := range s.Cards {
		if isBlocked(c) {
			blocked = append(blocked, c.Key)
		}
	}
	switch len(blocked) {
	case 0:
		return steerRequest{}, errors.New("no question is open: `flowgate status " + text.Quote(s.Spec.Name) + "` shows what comes next")
	case 1:
		return retry(blocked[0], words), nil
	}
	return steerRequest{}, fmt.Errorf("tasks %s are all blocked: say which you answer, with --task", strings.Join(blocked, ", "))
}

func isBlocked(c *state.Card) bool { return c.Status == state.Blocked }
