package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/ui/text"
)

func lintCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "lint PLAN.md",
		Short: "Check a plan, and run nothing",
		Long: `Read a plan as run would, and list its problems by line. It needs no repository
and runs nothing. The exit code is 2 if there is an error; warnings leave it 0.

--json prints the dialect, the plan's tasks in order and the problems, whatever
the exit code.`,
		Example: `  flowgate lint PLAN.md
  flowgate lint --json specs/oauth-login/tasks.md | jq '.tasks[].id'`,
		Args:              argCount(1, 1),
		ValidArgsFunction: markdownFiles,
		RunE:              func(_ *cobra.Command, args []string) error { return lint(args[0], asJSON) },
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

// lintResult is the JSON that scripts rely on.
type lintResult struct {
	Dialect  string        `json:"dialect"`
	Tasks    []lintedTask  `json:"tasks"`
	Problems []doc.Problem `json:"problems"`
}

func lint(path string, asJSON bool) error {
	p, err := parsePlan(path)
	if err != nil {
		if asJSON { // a script reads the refusal where it reads any other problem
			_ = showJSON(lintResult{"", []lintedTask{}, []doc.Problem{{Line: 1, Severity: doc.Error, Message: err.Error()}}})
		}
		return err
	}
	p.Problems = doc.InOrder(append(p.Problems, p.CarriedOut(path)...))
	errs := 0
	for _, problem := range p.Problems {
		if problem.Severity == doc.Error {
			errs++
		}
	}
	if asJSON {
		err = showJSON(lintResult{p.Dialect, lintedTasks(p.Tasks), orEmpty(p.Problems)})
	} else {
		err = show(lintLines(path, p, errs)...)
	}
	if err == nil && errs > 0 {
		return &exit{code: exitBadInput}
	}
	return err
}

func parsePlan(path string) (*plan.Plan, error) {
	raw, err := doc.Read(path)
	if err != nil {
		return nil, err
	}
	p, err := plan.Parse(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func lintLines(path string, p *plan.Plan, errs int) (lines []string) {
	for _, problem := range p.Problems {
		lines = append(lines, text.Line(fmt.Sprintf("%s:%d: %s: %s", path, problem.Line, problem.Severity, problem.Message)))
	}
	if p.Dialect == plan.Document {
		lines = append(lines, "`flowgate run` takes this document all the same: the planner first writes a plan from it, for you to approve.")
	}
	done := 0
	for _, task := range p.Tasks {
		if task.Ticked {
			done++
		}
	}
	return append(lines, text.Line(fmt.Sprintf("%s (%s): %s, %d done; %s, %s", path, p.Dialect,
		text.Plural(len(p.Tasks), "task"), done, text.Plural(errs, "error"), text.Plural(len(p.Problems)-errs, "warning"))))
}

// lintedTask is a task under the names that lint has always printed, which are not the journal's.
type lintedTask struct {
	Key          string     `json:"key"`
	ID           string     `json:"id"`
	Title        string     `json:"title"`
	Done         bool       `json:"done"`
	Line         int        `json:"line"`
	Phase        int        `json:"phase"`
	Do           string     `json:"do,omitempty"`
	DoneWhen     string     `json:"done_when,omitempty"`
	Commit       string     `json:"commit,omitempty"`
	NoCommit     bool       `json:"no_commit,omitempty"`
	Files        []string   `json:"files,omitempty"`
	Requirements []string   `json:"requirements,omitempty"`
	Design       []string   `json:"design,omitempty"`
	Parallel     bool       `json:"parallel,omitempty"`
	Kind         plan.Kind  `json:"kind,omitempty"`
	FixOf        string     `json:"fix_of,omitempty"`
	Check        plan.Check `json:"check"`
	Depends      []string   `json:"depends,omitempty"`
	From         string     `json:"from"`
	Group        string     `json:"group"`
	Hold         bool       `json:"hold,omitempty"`
	Serves       bool       `json:"serves,omitempty"`
}

func lintedTasks(tasks []plan.Task) []lintedTask {
	all := make([]lintedTask, len(tasks))
	for i, t := range tasks {
		all[i] = lintedTask{
			Key: t.Key, ID: t.ID, Title: t.Title, Done: t.Ticked, Line: t.Line, Phase: t.Phase,
			Do: t.Do, DoneWhen: t.DoneWhen, Commit: t.Subject, NoCommit: t.NoCommit, Files: t.Files, Requirements: t.Cites,
			Design: t.Design, Parallel: t.Parallel, Kind: t.Kind, FixOf: t.FixOf, Check: t.Check,
			Depends: t.Depends, From: t.From, Group: t.Group, Hold: t.Hold, Serves: t.Serves,
		}
	}
	return all
}
