package cli

import (
	"github.com/spf13/cobra"

	"flowgate/flow/forge"
	"flowgate/flow/report"
	"flowgate/ui/text"
)

func reportCommand() *cobra.Command {
	var asJSON, pullRequest bool
	cmd := &cobra.Command{
		Use:   "report [SPEC]",
		Short: "Trace each criterion to its task, commit and proof",
		Long: `Print a Markdown report: each acceptance criterion with its tasks, commits and
recorded results, then approvals, reviews and assumptions. What is unfinished or
unreviewed comes first.

--pr pushes the branch and opens a pull request with the report as its body,
through gh. It is a draft unless the spec is complete. If one is open already,
it gets the new commits and keeps its text.`,
		Example: `  flowgate report > report.md
  flowgate report oauth-login --pr`,
		Args:              argCount(0, 1),
		ValidArgsFunction: specNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			p, _, s, err := openSpec(cmd.Context(), optional(args))
			switch {
			case err != nil:
				return err
			case !pullRequest && asJSON:
				return showJSON(report.Build(s))
			case !pullRequest:
				return show(text.Lines(report.Build(s).Markdown())...)
			}
			url, err := forge.PullRequest(cmd.Context(), p.Repo, s)
			switch {
			case err != nil:
				return failed(err)
			case asJSON:
				return showJSON(struct {
					URL string `json:"url"`
				}{url})
			}
			return say("%s", url)
		},
	}
	cmd.Flags().BoolVar(&pullRequest, "pr", false, "push, open a pull request and print its address")
	jsonFlag(cmd, &asJSON)
	return cmd
}
