package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/state"
)

func followCommand() *cobra.Command {
	var (
		options control.Options
		shown   display
		accept  []int
		stop    bool
	)
	follow := control.Command{Verb: control.Follow}
	cmd := &cobra.Command{
		Use:   "follow [SPEC]",
		Short: "Keep the spec's pull request green",
		Long: `Watch the spec's pull request on GitHub, and push a proven fix for each red
job, each review thread of someone with write access, and each conflict with
the base. A red job is rerun once first. Anyone else's comment is only shown,
until you accept it. flowgate never force-pushes or merges the pull request.

It ends with exit code 0 once the pull request is green, merged or closed, and
with 3 when something waits for you. run --follow also opens the pull request.`,
		Example: `  flowgate follow
  flowgate follow oauth-login --until-merged --budget 40
  flowgate follow --accept 212`,
		Args:              argCount(0, 1),
		ValidArgsFunction: specNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			p, name, s, err := openSpec(ctx, optional(args))
			if err != nil {
				return err
			}
			if stop {
				if _, err := p.send(ctx, name, p.person(ctx, ""), control.Command{Verb: control.Unfollow}); err != nil {
					return err
				}
				return say("The pull request of %s is no longer followed.", name)
			}
			var commands []control.Command
			for _, id := range accept {
				if r := s.Changes.Request(id); r == nil || r.Source != state.FromThread || s.ChangeFate(r).Status != state.ChangeHeld {
					return fmt.Errorf("no comment %d waits to be accepted: `flowgate status %s` lists those that do", id, name)
				}
				commands = append(commands, control.Command{Verb: control.SubmitChanges, ID: id})
			}
			return p.resume(ctx, name, options, flow.Mode{Resume: true}, shown, append(commands, follow)...)
		},
	}
	f := cmd.Flags()
	f.BoolVar(&follow.UntilMerged, "until-merged", false, "keep following after green, for later reviews")
	f.IntSliceVar(&accept, "accept", nil, "act on the comment with this `number`, which was only shown")
	f.BoolVar(&stop, "stop", false, "stop following")
	agentFlags(cmd, &options.Flags)
	shown.flags(cmd)
	cmd.MarkFlagsMutuallyExclusive("stop", "accept")
	cmd.MarkFlagsMutuallyExclusive("stop", "until-merged")
	return cmd
}

// beginFollowing gives a spec some commands, of which the last starts the following.
// It gives none unless GitHub can be reached from this repository.
func (p project) beginFollowing(ctx context.Context, name string, commands []control.Command) error {
	if len(commands) == 0 {
		return nil
	}
	if err := p.CanFollow(ctx, name, commands[len(commands)-1].Open); err != nil {
		return err
	}
	for _, command := range commands {
		if _, err := p.send(ctx, name, p.person(ctx, ""), command); err != nil {
			return err
		}
	}
	return nil
}

// pullStatus is the pull request in a spec's status.
type pullStatus struct {
	URL string `json:"url"`
	state.PullView
	Following bool               `json:"following"`
	Result    state.FollowResult `json:"result,omitzero"`
	Checks    []state.PullCheck  `json:"checks"`
}

func pullStatusOf(p *state.Pull) *pullStatus {
	if p.URL == "" {
		return nil
	}
	status := &pullStatus{URL: p.URL, PullView: p.PullView, Following: p.Following != nil, Checks: orEmpty(p.Checks)}
	if p.End != nil {
		status.Result = p.End.Result
	}
	return status
}
