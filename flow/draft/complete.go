package draft

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// One call completes at most this many tasks, or this many bytes of them.
const (
	partTasks = 60
	partBytes = 100_000
)

// part is what one call is asked.
type part struct {
	prompt.Completion
	fingerprints map[string]string // by task key
	commands     bool              // it is the one that supplies the project's commands
	earlier      state.Commands    // proposed before, and kept where the call is silent
}

// complete has the planner supply what a revision of the plan lacks. No task is
// asked about twice, and a call that fails is not repeated: its tasks keep their
// written order and a judged check.
func (d *Drafter) complete(ctx context.Context, revision *state.Revision) error {
	var parts []*part
	d.Ledger.View(func(s *state.State) {
		if tasks := s.Document(state.PhaseTasks); tasks.Latest() == revision && len(tasks.Errors()) == 0 {
			parts = d.parts(s, d.Files.PlanAt(s, revision.Hash))
		}
	})
	if len(parts) > 0 && d.Settings.Order != "written" {
		d.warmLanes(ctx, min(len(parts[0].Tasks), d.Settings.MaxParallel))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(d.Settings.MaxParallel)
	for i, p := range parts {
		label := "completing the plan"
		if len(parts) > 1 {
			label += fmt.Sprintf(", part %d of %d", i+1, len(parts))
		}
		group.Go(func() error { return d.completePart(ctx, p, label) })
	}
	return group.Wait()
}

// parts divides what must be asked among calls. It returns none if nothing is worth a call.
func (d *Drafter) parts(s *state.State, p *plan.Plan) []*part {
	document := s.Document(state.PhaseTasks)
	// Our own planner has seen the repository, and writes a sentence only where no command can decide.
	byOurPlanner := !document.Revisions[0].ByHand
	var asked []prompt.OpenTask
	fingerprints := map[string]string{}
	needsCall, open := false, 0
	for i, task := range p.Tasks {
		if task.Ticked || addedByRun(s, task) || landedCard(s, task) != nil {
			continue
		}
		open++
		gaps := p.Gaps(i)
		if _, known := document.Supplied.Tasks[task.Fingerprint()]; known || gaps == (plan.Gaps{}) {
			continue
		}
		asked, fingerprints[task.Key] = append(asked, prompt.OpenTask{Key: task.Key, Text: task.Block, Gaps: gaps}), task.Fingerprint()
		needsOrder := gaps.Depends && open > 1 && d.Settings.Order != "written"
		needsCall = needsCall || needsOrder || gaps.Files || gaps.Verify && (!byOurPlanner || !gaps.Prose)
	}
	askCommands := document.Supplied.Commands == nil && !d.Checks.Known(d.planText(s)).Asked
	if !needsCall && (byOurPlanner || !askCommands || open == 0 || d.setupKnown(s)) {
		return nil
	}
	var parts []*part
	for _, tasks := range divide(asked) {
		in := prompt.Completion{Spec: d.Files.About(s), Tasks: tasks, Outline: outline(p, tasks), Output: calls.Scratch}
		parts = append(parts, &part{Completion: in, fingerprints: fingerprints})
	}
	if first := parts[0]; askCommands {
		known, _ := d.commands(s, document.Latest().Text)
		first.earlier = d.proposal(s, document.Latest().Text)
		first.commands, first.Setup, first.Build, first.Quality = true, known.Setup, known.Build, known.Quality
		first.AskSetup, first.AskBuild, first.AskQuality = d.Settings.Setup == nil, d.Settings.Build == nil, d.Settings.Quality == nil && len(d.researchedQuality(s)) == 0
	}
	return parts
}

// addedByRun reports whether a task of the plan's text is one that the run wrote there.
func addedByRun(s *state.State, task plan.Task) bool {
	if card := s.Card(task.Key); card != nil {
		return card.Origin != nil
	}
	return task.Kind == plan.Fix && s.Owner(task.Key) != nil
}

// landedCard returns the task's card if its work is on the branch, or nil.
func landedCard(s *state.State, task plan.Task) *state.Card {
	if card := s.Card(task.Key); card != nil && card.Status == state.Done && card.Title == task.Title {
		return card
	}
	return nil
}

// divide returns at least one part, and makes the parts about equally long.
func divide(tasks []prompt.OpenTask) [][]prompt.OpenTask {
	count := max(1, (len(tasks)+partTasks-1)/partTasks)
	most := (len(tasks) + count - 1) / count
	parts, size := [][]prompt.OpenTask{nil}, 0
	for _, task := range tasks {
		if n := len(parts[len(parts)-1]); n == most || n > 0 && size+len(task.Text) > partBytes {
			parts, size = append(parts, nil), 0
		}
		parts[len(parts)-1], size = append(parts[len(parts)-1], task), size+len(task.Text)
	}
	return parts
}

// outline lists the tasks around a part, which its tasks may depend on.
func outline(p *plan.Plan, part []prompt.OpenTask) (others []string) {
	const around = 200
	first, inPart := 0, map[string]bool{}
	for _, task := range part {
		inPart[task.Key] = true
	}
	if len(part) > 0 {
		first = slices.IndexFunc(p.Tasks, func(t plan.Task) bool { return t.Key == part[0].Key })
	}
	for _, task := range p.Tasks[max(0, first-around):min(len(p.Tasks), first+len(part)+around)] {
		switch {
		case inPart[task.Key]:
		case task.Ticked:
			others = append(others, task.Key+" (done): "+task.Title)
		default:
			others = append(others, task.Key+": "+task.Title)
		}
	}
	return others
}

func (d *Drafter) completePart(ctx context.Context, p *part, label string) error {
	text, err := d.Prompts.Completion(p.Completion)
	if err != nil {
		return err
	}
	written, err := d.ask(ctx, calls.Request{Role: agent.Planner, Label: label, Prompt: text}, nil)
	if err != nil {
		return err
	}
	if !calls.Answered(written.Result) {
		return d.Ledger.Record(&state.Noticed{Text: "The planner did not complete the plan, so its tasks stay as they are written: " + written.Why})
	}
	answer := plan.ParseCompletion(doc.Text(written.Raw))
	completed := &state.PlanCompleted{Tasks: map[string]plan.Addition{}}
	for _, task := range p.Tasks {
		addition := plan.Addition{Task: task.Key}
		if i := slices.IndexFunc(answer.Tasks, func(a plan.Addition) bool { return a.Task == task.Key }); i >= 0 {
			addition = answer.Tasks[i]
		}
		completed.Tasks[p.fingerprints[task.Key]] = addition
	}
	events := []state.Body{completed}
	if p.commands {
		completed.Commands = new(state.Commands)
		for _, line := range answer.Commands {
			if err := addCommand(completed.Commands, line); err != nil && !plan.SaysNone(line.Value) {
				events = append(events, &state.Noticed{Text: fmt.Sprintf("The planner's %s command %s is not used: %v", line.Field, line.Value, err)})
			}
		}
		*completed.Commands = withDefaults(*completed.Commands, p.earlier)
	}
	return d.Ledger.Record(events...)
}

// addCommand adds a line to the project's commands. Several set-up or build lines run in turn.
func addCommand(commands *state.Commands, line plan.Line) error {
	if line.Field == plan.AddedQuality {
		check, err := plan.SuppliedCommand(line.Value)
		if err == nil && !slices.Contains(commands.Quality, check.Command) {
			commands.Quality = append(commands.Quality, check.Command)
		}
		return err
	}
	step := &commands.Setup
	if line.Field == plan.AddedBuild {
		step = &commands.Build
	}
	command, err := plan.SuppliedStep(*step, line.Value)
	if err == nil {
		*step = command
	}
	return err
}
