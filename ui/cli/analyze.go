package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"flowgate/flow/analyze"
	"flowgate/flow/hook"
	"flowgate/spec"
	"flowgate/state"
	"flowgate/state/journal"
	"flowgate/ui/chart"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

func analyzeCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "analyze [SPEC]",
		Short: "Show where time, tokens and money went",
		Long: `Chart a spec's agent calls by role, phase and task, with the first-try rate, the
commonest failures, the experience that was applied, the timeline and the
critical path. It also lists hooks that failed, and a state file that has
drifted from its schema.`,
		Example: `  flowgate analyze
  flowgate analyze oauth-login --json | jq .by_role`,
		Args:              argCount(0, 1),
		ValidArgsFunction: specNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			p, name, s, err := openSpec(cmd.Context(), optional(args))
			if err != nil {
				return err
			}
			found := analysisReport{analyze.Build(s), orEmpty(hookErrors(p.Journal(name))), orEmpty(stateFileProblems(s.Spec))}
			if asJSON {
				return showJSON(found)
			}
			return showDrawn(p.settings().Theme, found.draw)
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

// analysisReport is the analysis of the journal, with failed hooks and problems in the state file.
type analysisReport struct {
	analyze.Analysis
	HookErrors []hook.Failure `json:"hook_errors"`
	Drift      []string       `json:"state_file_drift"`
}

// hookErrors reads the log of failed hooks, skipping a half-written line. A missing file means that none failed.
func hookErrors(dir journal.Dir) (failures []hook.Failure) {
	log, _ := os.ReadFile(dir.File(hook.ErrorsFile))
	for line := range bytes.Lines(log) {
		var failure hook.Failure
		if json.Unmarshal(line, &failure) == nil {
			failures = append(failures, failure)
		}
	}
	return failures
}

// stateFileProblems lists where the state file departs from its schema. A missing file is fine, as the next run writes it.
func stateFileProblems(of state.Spec) []string {
	data, err := os.ReadFile(filepath.Join(of.Root, of.Dir, spec.StateFile))
	if err != nil {
		return nil
	}
	return state.Drift(data)
}

func (f analysisReport) draw(t *theme.Theme) []string {
	const widest = 100
	width := min(widest, columns(widest))
	lines := chart.Analysis(t, f.Analysis, width)
	section := func(title string, rows []string) {
		if len(rows) > 0 {
			lines = append(lines, "", t.Bold.Render(title))
		}
		for _, row := range rows {
			lines = append(lines, text.Truncate("  "+t.Mark(theme.Warning)+" "+text.Line(row), width))
		}
	}
	const shown = 5
	var latest []string
	for _, failure := range f.HookErrors[max(0, len(f.HookErrors)-shown):] {
		latest = append(latest, fmt.Sprintf("%s, on %s: exit %d %s", failure.Hook, failure.Event, failure.Exit, failure.Output))
	}
	section(text.Plural(len(f.HookErrors), "hook error")+", the latest last", latest)
	section(spec.StateFile+" has drifted", f.Drift)
	return lines
}
