package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/muesli/termenv"
	"github.com/spf13/cobra"

	"flowgate/flow/setup"
	"flowgate/state/config"
	"flowgate/ui/picker"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

type setupRequest struct {
	setup.Options
	remove, asJSON bool
}

func setupCommand() *cobra.Command {
	var r setupRequest
	cmd := &cobra.Command{
		Use:   "setup [COMPANION...]",
		Short: "Install or remove companions for Claude Code",
		Long: `Install plugins and MCP servers that flowgate's agents can use, through Claude
Code's own commands. With no names it opens a picker, or without a terminal,
lists them. Nothing is installed unasked, and a rerun changes nothing.

One marked block in your own CLAUDE.md lists what is installed. The companion
context-hook has your own sessions start with the current spec's context.`,
		Example: `  flowgate setup
  flowgate setup --dry-run context7 chrome-devtools-mcp
  flowgate setup --remove context-hook`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return setup.Names(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, names []string) error {
			changes, err := r.changes(names)
			if err != nil {
				return usageError(cmd, err)
			}
			return r.serve(cmd.Context(), changes)
		},
	}
	cmd.Flags().BoolVar(&r.remove, "remove", false, "remove the named companions")
	cmd.Flags().BoolVar(&r.DryRun, "dry-run", false, "show the commands, and run none")
	cmd.Flags().BoolVar(&r.NoClaudeMD, "no-claude-md", false, "leave CLAUDE.md alone (or set FLOWGATE_NO_CLAUDE_MD=1)")
	jsonFlag(cmd, &r.asJSON)
	return cmd
}

func (r setupRequest) changes(names []string) (changes []setup.Change, err error) {
	if r.remove && len(names) == 0 {
		return nil, errors.New("name the companions to remove")
	}
	for _, name := range names {
		if !slices.Contains(setup.Names(), name) {
			return nil, fmt.Errorf("no companion is named %q: there are %s", name, strings.Join(setup.Names(), ", "))
		}
		changes = append(changes, setup.Change{Name: name, Remove: r.remove})
	}
	return changes, nil
}

// setupOutcome is the JSON that scripts rely on.
type setupOutcome struct {
	Companions []setup.Status `json:"companions"`
	Steps      []string       `json:"steps"`
}

func (r setupRequest) serve(ctx context.Context, changes []setup.Change) error {
	claude, err := setup.Inspect(ctx, setup.Catalogue(), nil)
	if err != nil {
		return failed(err)
	}
	if len(changes) > 0 {
		return r.apply(ctx, claude, changes)
	} else if r.asJSON {
		return showJSON(setupOutcome{claude.Companions, []string{}})
	}
	settings, _ := config.Load("", config.Flags{}) // only the theme matters here
	if !onTerminal() {
		return showDrawn(settings.Theme, func(t *theme.Theme) []string { return companionLines(t, claude) })
	}
	changes, accepted, err := picker.Choose(ctx, theme.New(settings.Theme != "light", termenv.NewOutput(os.Stdout).EnvColorProfile()), claude)
	if err != nil || !accepted {
		return failed(err)
	}
	return r.apply(ctx, claude, changes)
}

func (r setupRequest) apply(ctx context.Context, claude *setup.Claude, changes []setup.Change) error {
	r.NoClaudeMD = r.NoClaudeMD || !slices.Contains([]string{"", "0", "false"}, os.Getenv("FLOWGATE_NO_CLAUDE_MD"))
	if err := claude.Check(changes, r.Options); err != nil {
		return err
	}
	outcome := setupOutcome{slices.Clone(claude.Companions), []string{}}
	r.OnStep = func(step string) {
		if outcome.Steps = append(outcome.Steps, step); !r.asJSON {
			_ = say("%s", step) // a closed stdout is no reason to stop halfway
		}
	}
	err := failed(claude.Apply(ctx, changes, r.Options))
	if !r.DryRun {
		outcome.Companions = claude.Companions
	}
	switch {
	case r.asJSON:
		return errors.Join(err, showJSON(outcome))
	case err != nil:
		return err
	case len(outcome.Steps) == 0:
		return say("Nothing to change.")
	case r.DryRun:
		return nil
	}
	return say("Done. It applies to the agents and sessions that start from now on.")
}

func companionLines(t *theme.Theme, claude *setup.Claude) (lines []string) {
	for _, s := range claude.Companions {
		lines = append(lines, text.Pad(s.Name, picker.NameWidth)+text.Pad(picker.State(t, s.State), picker.StateWidth+1)+s.Purpose)
	}
	return append(lines, "", "Install one with `flowgate setup NAME`.")
}
