package cli

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"flowgate/flow/control"
	"flowgate/state/config"
)

// display is how a run is shown.
type display struct {
	headless, json bool
	as             string
	readOnly       bool
}

func (d *display) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.headless, "headless", false, "print lines, with no TUI (implied without a terminal)")
	cmd.Flags().BoolVar(&d.json, "json", false, "print each event as a line of JSON, with no TUI")
}

func (d display) interactive() bool { return !d.headless && !d.json && onTerminal() }

func asFlag(cmd *cobra.Command, as *string) {
	cmd.Flags().StringVar(as, "as", "", "the `name` that others see (default: git's user.name)")
}

// agentFlags are for every command that calls an agent.
func agentFlags(cmd *cobra.Command, chosen *config.Flags) {
	f := cmd.Flags()
	f.StringVar(&chosen.Agent, "agent", "", "the agent's `name`: claude, codex, gemini, opencode, acp or command")
	f.StringVar(&chosen.AgentCommand, "agent-command", "", "the `program` and its arguments, for the command or acp agent")
	f.Func("agent-timeout", "the longest `duration` of one agent call (default 30m)", func(value string) (err error) {
		if chosen.AgentTimeout, err = time.ParseDuration(value); err != nil || chosen.AgentTimeout <= 0 {
			return errors.New("give a time with its unit, such as 90s, 20m or 1h")
		}
		return nil
	})
	f.Func("budget", "pause at this `limit`: dollars (25), calls (200calls) or both (25,200calls)", func(value string) (err error) {
		chosen.Budget, err = config.ParseBudget(value)
		return err
	})
	offer(cmd, "agent", "claude", "codex", "gemini", "opencode", "acp", "command")
}

// buildFlags are for the commands that build tasks.
func buildFlags(cmd *cobra.Command, chosen *control.Options) {
	agentFlags(cmd, &chosen.Flags)
	f := cmd.Flags()
	f.Func("max-parallel", "build at most `n` tasks at once (default 5)", func(value string) (err error) {
		if chosen.Flags.MaxParallel, err = strconv.Atoi(value); err != nil || chosen.Flags.MaxParallel < 1 {
			return errors.New("give a whole number, 1 or more")
		}
		return nil
	})
	f.BoolVar(&chosen.InPlace, "in-place", false, "build one task at a time in this checkout, not in lanes")
	f.BoolVar(&chosen.Push, "push", false, "push the branch as the work lands, never by force")
	f.BoolVar(&chosen.NoCommitSpec, "no-commit-spec", false, "keep the documents and the plan out of the commits")
}
