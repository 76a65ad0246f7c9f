package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"flowgate/flow"
	"flowgate/flow/demo"
	"flowgate/flow/ledger"
	"flowgate/state"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

func demoCommand() *cobra.Command {
	var shown display
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try the whole flow, with no agent",
		Long: `Take a goal from the interview to reviewed commits, on a scratch project in a
temporary folder. The agent is a replay, so nothing is sent anywhere and nothing
is spent. Git, the checks and the screens are the real ones.

It needs only git and a shell, and runs none of your hooks. Leaving stops it.
Headless, it answers and approves by itself, and takes a few seconds.`,
		Example: `  flowgate demo
  flowgate demo --headless`,
		Args: argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			root, err := demo.Create(ctx)
			if err != nil {
				return failed(err)
			}
			opened, err := flow.Open(ctx, root)
			if err != nil {
				return failed(err)
			}
			p := project{opened}
			name, err := p.Start(ctx, demo.Start())
			if err != nil {
				return failed(err)
			}
			return p.run(ctx, launch{name: name, fresh: true, autoplay: true}, shown)
		},
	}
	shown.flags(cmd)
	return cmd
}

// joinAsDemoUser has the demo's visitor join a coordinator that is about to run. Should
// the visitor fail, it leaves, and the run ends by saying what it waits for.
func (p project) joinAsDemoUser(ctx context.Context, name string, c *flow.Coordinator) {
	leave, err := c.Join(demo.Visitor, false)
	if err != nil {
		return
	}
	go func() {
		defer leave()
		if feed, err := ledger.Follow(p.Journal(name), c.Await); err == nil {
			defer feed.Close()
			_ = demo.Visit(ctx, localRun{feed, c})
		}
	}()
}

// localRun is the control.Run of a coordinator in this process.
type localRun struct {
	*ledger.Feed
	*flow.Coordinator
}

// leaveDemo waits for the coordinator, which exits with its last viewer, and prints where the demo's project is.
func (p project) leaveDemo(ctx context.Context, s *state.State) error {
	if len(s.Viewers) > 1 {
		return say("The demo continues for as long as someone watches it.")
	}
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := p.Journal(s.Spec.Name).AwaitExit(ctx); err != nil {
		return failed(fmt.Errorf("the demo is still running: `flowgate cancel` in %s stops it", text.Quote(p.Repo.Root)))
	}
	if s.Outcome() == state.Complete {
		return show(narrate.Summary(s)...)
	}
	return show("The demo has stopped. To resume it:", "  cd "+text.Quote(p.Repo.Root)+" && flowgate run")
}
