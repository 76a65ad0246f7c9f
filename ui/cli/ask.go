package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/host"
	"flowgate/flow/ledger"
	"flowgate/state"
	"flowgate/ui/text"
)

func askCommand() *cobra.Command {
	var target, as, task string
	cmd := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Ask about the document at its gate, or about a task",
		Long: `Ask the agent that made a document or a task about it. The question is about the
document at its gate, or else the plan, unless --task names a task. It takes one
agent call, changes nothing, and works whether or not the spec is running.

The answer goes to standard output, and what the agent reads and says meanwhile
goes to standard error. Viewers see both, and a later question continues the
thread.`,
		Example: `  flowgate ask "Why not keep the tokens in Redis?"
  flowgate ask --task 2.3 "Why did the first attempt fail?"`,
		Args: argCount(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			p, name, s, err := openStartedSpec(ctx, target)
			if err != nil {
				return err
			}
			question := control.Command{Verb: control.Ask, By: p.person(ctx, as), Card: task, Text: strings.TrimSpace(strings.Join(args, " "))}
			if s.Current() == nil {
				question.Document = s.Documents[len(s.Documents)-1].Phase
			}
			if proposal := s.OpenProposal(); proposal != nil {
				question.Quote = proposal.Subject().Quote
			}
			return retryWhileBusy(func() error { return p.ask(ctx, name, question, s.Seq) })
		},
	}
	specFlag(cmd, &target)
	cmd.Flags().StringVar(&task, "task", "", "the `id` of the task to ask about")
	completeFlag(cmd, "task", taskIDs(func(*state.Card) bool { return true }))
	asFlag(cmd, &as)
	return cmd
}

// ask sends a question to the spec's coordinator. If there is none, this process
// coordinates for as long as the answer takes, and starts no other work.
func (p project) ask(ctx context.Context, name string, question control.Command, after int) error {
	client, err := host.Attach(ctx, p.Journal(name), host.Viewer{Name: question.By})
	if err == nil {
		defer client.Close()
		if err := client.Send(ctx, question); err != nil {
			return err
		}
		return printAnswer(ctx, client, question, after)
	} else if !errors.Is(err, host.ErrNotRunning) {
		return err
	}
	coordinator, server, err := p.serve(ctx, name, flow.OneCommand())
	if err != nil {
		return err
	}
	defer server.Close()
	printed := make(chan error, 1)
	go func() {
		feed, err := ledger.Follow(p.Journal(name), coordinator.Await)
		if err == nil {
			defer feed.Close()
			err = printAnswer(ctx, feed, question, after)
		}
		printed <- err
	}()
	return cmp.Or(coordinator.RunCommand(ctx, question), <-printed)
}

// printAnswer follows the journal until the first such question after an event has its answer.
func printAnswer(ctx context.Context, source events, question control.Command, after int) error {
	for s := new(state.State); ; {
		batch, err := source.Since(ctx, s.Seq)
		if err == nil {
			err = s.Apply(batch...)
		}
		if err != nil {
			return failed(fmt.Errorf("no answer came: %w", err))
		}
		i := slices.IndexFunc(s.Inquiries, func(i *state.Inquiry) bool { return i.ID > after && i.By == question.By && i.Text == question.Text })
		if i < 0 {
			continue
		}
		inquiry := s.Inquiries[i]
		printProgress(batch, inquiry)
		switch {
		case inquiry.Answered():
			return show(text.Lines(inquiry.Reply.Text)...)
		case inquiry.Reply != nil:
			return failed(errors.New("no answer came: " + inquiry.Reply.Failure))
		}
	}
}

// printProgress prints what the agent has said or done. On a terminal each line
// replaces the last, so that the answer does not end up on the screen twice.
func printProgress(batch []state.Event, inquiry *state.Inquiry) {
	const eraseLine = "\r" + ansi.EraseEntireLine
	terminal := onTerminal() && term.IsTerminal(int(os.Stderr.Fd()))
	for _, e := range batch {
		output, ok := e.Body.(*state.CallOutput)
		if !ok || output.Call != inquiry.Call {
			continue
		}
		for _, line := range output.Lines {
			if shown := "  │ " + text.Line(line.Tool+" "+line.Text); terminal {
				fmt.Fprint(os.Stderr, eraseLine, text.Truncate(shown, columns(80)-1))
			} else {
				fmt.Fprintln(os.Stderr, shown)
			}
		}
	}
	if terminal && inquiry.Reply != nil {
		fmt.Fprint(os.Stderr, eraseLine)
	}
}
