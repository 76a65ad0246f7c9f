package cli

import (
	"context"

	"github.com/spf13/cobra"

	"flowgate/ui/text"
)

func switchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "switch SPEC",
		Short: "Make a spec or an epic the current one",
		Long: `Choose the spec that commands mean when you name none. It checks out no branch,
and starts and stops nothing.`,
		Example:           `  flowgate switch oauth-login`,
		Args:              argCount(1, 1),
		ValidArgsFunction: specNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openProject(cmd.Context())
			if err != nil {
				return err
			}
			if err := p.Switch(args[0]); err != nil {
				return err
			}
			return say("Switched to %s.", args[0])
		},
	}
}

func contextCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "context [SPEC]",
		Short: "Print a spec's context, for other tools",
		Long: `Print what an agent outside flowgate should know of a spec: its goal, where it
stands and where its documents are.

With no spec named and none current, or outside a repository, it prints nothing
and exits with 0, so it is safe as an agent's start-up hook.`,
		Example:           `  flowgate context | pbcopy`,
		Args:              argCount(0, 1),
		ValidArgsFunction: specNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := contextOf(cmd.Context(), optional(args))
			switch {
			case err != nil && (len(args) > 0 || found.Spec != ""):
				return err
			case asJSON:
				return showJSON(found)
			case found.Context == "":
				return nil
			}
			return show(text.Lines(found.Context)...)
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

type specContext struct {
	Spec    string `json:"spec"`
	Context string `json:"context"`
}

func contextOf(ctx context.Context, target string) (specContext, error) {
	p, err := openProject(ctx)
	if err != nil {
		return specContext{}, err
	}
	name, err := p.Find(target)
	if err != nil {
		return specContext{}, err
	}
	about, err := p.Context(ctx, name)
	return specContext{name, about}, err
}
