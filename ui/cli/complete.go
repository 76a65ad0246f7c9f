package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"flowgate/state"
	"flowgate/ui/text"
)

func completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish"}
	return &cobra.Command{
		Use:   "completion bash | zsh | fish",
		Short: "Print a shell's completion script",
		Long: `Print the script with which your shell completes commands, flags, spec names and
task ids. For bash it needs the bash-completion package.`,
		Example: `  echo 'source <(flowgate completion bash)' >> ~/.bashrc
  flowgate completion zsh > "${fpath[1]}/_flowgate"
  flowgate completion fish > ~/.config/fish/completions/flowgate.fish`,
		Args:      argCount(1, 1),
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); args[0] {
			case "bash":
				return failed(root.GenBashCompletionV2(out, true))
			case "zsh":
				return failed(root.GenZshCompletion(out))
			case "fish":
				return failed(root.GenFishCompletion(out, true))
			}
			return fmt.Errorf("there is no script for %q: choose from %s", args[0], strings.Join(shells, ", "))
		},
	}
}

// completeFlag can fail only on a flag that was never declared.
func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

func offer(cmd *cobra.Command, flag string, values ...string) {
	completeFlag(cmd, flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// candidates collects the completions that begin with what was typed.
type candidates struct {
	typed string
	found []string
}

func (c *candidates) add(word, about string) {
	const longest = 60
	if strings.HasPrefix(word, c.typed) {
		c.found = append(c.found, cobra.CompletionWithDesc(text.Line(word), text.Truncate(text.Line(about), longest)))
	}
}

func markdownFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"md", "markdown", "json"}, cobra.ShellCompDirectiveFilterFileExt
}

func specNames(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	names := candidates{typed: typed}
	if p, err := openProject(cmd.Context()); err == nil && len(args) == 0 {
		overview, _ := p.Overview(cmd.Context()) // a shell has nowhere to show an error
		for _, spec := range overview.Specs {
			names.add(spec.Name, spec.Goal)
		}
		for _, epic := range overview.Epics {
			names.add(epic.Name, epic.Title)
		}
	}
	return names.found, cobra.ShellCompDirectiveNoFileComp
}

func specsOrFiles(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if names, directive := specNames(cmd, args, typed); len(names) > 0 || len(args) > 0 {
		return names, directive
	}
	return markdownFiles(cmd, args, typed)
}

// taskIDs completes the tasks that a steering command can act on.
func taskIDs(fits func(*state.Card) bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		ids := candidates{typed: typed}
		target, _ := cmd.Flags().GetString("spec")
		if _, _, s, err := openSpec(cmd.Context(), target); err == nil && len(args) == 0 {
			for _, c := range s.Cards {
				if fits(c) {
					ids.add(c.Key, c.Title)
				}
			}
		}
		return ids.found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
