package cli

import (
	"math"
	"slices"

	"github.com/spf13/cobra"

	"flowgate/flow/doctor"
	"flowgate/state/config"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

func doctorCommand() *cobra.Command {
	var asJSON, build bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what would stop a run, and how to fix it",
		Long: `Check git, your identity, the repository, each agent and its login, the sandbox,
the settings, prompt overrides, the experience library and a real lane. It calls
no model. The exit code is 1 if something would stop a run.

The project's set-up, build and quality commands are only shown. --build runs
them in the lane, confined just as in a run; a command that fails there is then
tried in your checkout.`,
		Example: `  flowgate doctor
  flowgate doctor --build`,
		Args: argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := doctor.Examine(cmd.Context(), ".", build)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if err := showDiagnosis(report, asJSON); err != nil || report.Ready {
				return err
			}
			return &exit{code: exitIncomplete}
		},
	}
	cmd.Flags().BoolVar(&build, "build", false, "run the set-up, build and quality commands in a lane")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func showDiagnosis(report doctor.Report, asJSON bool) error {
	if asJSON {
		return showJSON(report)
	}
	themeSetting := report.Settings[slices.IndexFunc(report.Settings, func(o config.Origin) bool { return o.Key == "theme" })]
	return showDrawn(themeSetting.Value, func(t *theme.Theme) []string {
		return slices.Concat(originLines(t, report.Settings), []string{""}, findingLines(t, report.Findings))
	})
}

func originLines(t *theme.Theme, origins []config.Origin) []string {
	keys, values := 0, 0
	for _, o := range origins {
		keys, values = max(keys, len(o.Key)), max(values, min(text.Width(o.Value), 32))
	}
	lines := []string{t.Bold.Render("Settings")}
	for _, o := range origins {
		lines = append(lines, "  "+text.Pad(o.Key, keys)+"  "+text.Pad(text.Line(o.Value), values)+"  "+t.Dim.Render(text.Line(o.From)))
	}
	return lines
}

func findingLines(t *theme.Theme, findings []doctor.Finding) (lines []string) {
	const gutter = len("x experience  ")
	marks := map[doctor.Level]theme.Mark{
		doctor.OK: theme.Done, doctor.Unchecked: theme.Pending, doctor.Warning: theme.Warning, doctor.Problem: theme.Failed,
	}
	problems, width := 0, max(20, columns(math.MaxInt32)-gutter)
	for _, f := range findings {
		if f.Level == doctor.Problem {
			problems++
		}
		lines = append(lines, text.Hang(text.Pad(t.Say(marks[f.Level], f.Topic), gutter), text.Wrap(text.Clean(f.Message), width))...)
	}
	if problems > 0 {
		return append(lines, "", t.Say(theme.Failed, text.Plural(problems, "problem")+" would stop a run."))
	}
	return append(lines, "", t.Say(theme.Done, "Found nothing that would stop a run."))
}
