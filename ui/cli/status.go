package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status [SPEC]",
		Short: "Show where each spec stands",
		Long: `List the specs and epics, the latest first, with * beside the current one. Given
a spec, say what has landed, what waits for you and which command comes next.`,
		Example: `  flowgate status
  flowgate status oauth-login --json | jq -r .outcome`,
		Args:              argCount(0, 1),
		ValidArgsFunction: specNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return describeSpec(cmd.Context(), args[0], asJSON)
			}
			p, err := openProject(cmd.Context())
			if err != nil {
				return err
			}
			return p.listSpecs(cmd.Context(), asJSON)
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

// specStatus is one spec's status as JSON.
type specStatus struct {
	Name     string          `json:"name"`
	Goal     string          `json:"goal"`
	Branch   string          `json:"branch"`
	Phase    state.Phase     `json:"phase"`
	Outcome  state.Outcome   `json:"outcome"`
	Running  bool            `json:"running"`
	Progress state.Progress  `json:"progress"`
	Needs    []state.Need    `json:"needs"`
	Gate     *openGate       `json:"gate,omitzero"`
	Question *state.Question `json:"question,omitzero"`
	Tasks    []taskStatus    `json:"tasks"`
	Spent    state.Spend     `json:"spent"`
	Budget   config.Budget   `json:"budget"`
	Viewers  []state.Viewer  `json:"viewers"`
	Changes  []changeStatus  `json:"changes,omitzero"`
	Pull     *pullStatus     `json:"pull_request,omitzero"`
	Proposal *state.Proposal `json:"proposal,omitzero"`
	Open     []string        `json:"open_findings"`
	Caveats  []report.Caveat `json:"caveats"`
}

type openGate struct {
	state.Gate
	Hash     string `json:"hash"`
	Revision int    `json:"revision"`
}

type taskStatus struct {
	ID     string       `json:"id"`
	Title  string       `json:"title"`
	Status state.Status `json:"status"`
	Step   state.Step   `json:"step,omitzero"`
	Commit string       `json:"commit,omitzero"`
	Lane   string       `json:"lane,omitzero"`
}

func describeSpec(ctx context.Context, target string, asJSON bool) error {
	p, name, s, err := openSpec(ctx, target)
	if err != nil {
		return err
	}
	status := specStatusOf(name, s, p.Journal(name).Running())
	if asJSON {
		return showJSON(status)
	}
	return show(slices.Concat(narrate.Summary(s), narrate.Proposal(s), status.lines())...)
}

// specStatusOf takes running from the lock: a killed coordinator's journal still
// shows its viewers and its tasks under way.
func specStatusOf(name string, s *state.State, running bool) specStatus {
	status := specStatus{
		Name: name, Goal: s.Spec.Goal, Branch: s.Spec.Branch, Phase: s.Phase(), Outcome: s.Outcome(), Running: running,
		Progress: s.Progress(), Needs: orEmpty(s.Needs()), Question: s.OpenQuestion(), Spent: s.Spent, Budget: s.Budget,
		Open: []string{}, Caveats: report.Caveats(s),
		Tasks: []taskStatus{}, Viewers: []state.Viewer{}, Changes: changeStatuses(s), Proposal: s.OpenProposal(),
	}
	status.Pull = pullStatusOf(&s.Pull)
	if d := s.OpenGate(); d != nil {
		status.Gate = &openGate{d.Gate, d.GateHash(), len(d.Revisions)}
	}
	for _, c := range s.Cards {
		task := taskStatus{ID: c.Key, Title: c.Title, Status: c.Status, Commit: c.Commit, Lane: c.Lane}
		if running {
			task.Step = c.Step
		}
		status.Tasks = append(status.Tasks, task)
	}
	if running {
		status.Viewers = orEmpty(s.Viewers)
	} else {
		status.Progress.Running = 0
	}
	return status
}

// lines add to the summary what a person needs in order to steer.
func (status specStatus) lines() (lines []string) {
	add := func(indent, format string, args ...any) {
		lines = append(lines, indent+text.Line(fmt.Sprintf(format, args...)))
	}
	if status.Gate != nil {
		add("", "At the gate: %s, revision %d, hash %s", status.Gate.Path, status.Gate.Revision, report.Short(status.Gate.Hash))
	}
	for _, task := range status.Tasks {
		if task.Status == state.Blocked && task.Lane != "" {
			add("", "The lane of task %s: %s", task.ID, task.Lane)
		}
	}
	if status.Running {
		add("", "Running now, with %s: flowgate attach %s", text.Plural(len(status.Viewers), "viewer"), text.Quote(status.Name))
	}
	for _, task := range status.Tasks {
		if task.Step != "" {
			add("  ", "%s %s (%s)", task.ID, task.Title, task.Step)
		}
	}
	return lines
}
