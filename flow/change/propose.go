package change

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/reply"
	"flowgate/flow/decide"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
)

// maxTasks keeps a round of changes from turning into a second plan.
const maxTasks = 60

// propose makes a proposal of what the planner wrote and said. Its error tells the
// planner, and then a person, what is wrong with that answer.
func (p *Planner) propose(s *state.State, asked []int, blocks string, parsed reply.Changed) (proposal state.Proposal, err error) {
	written := plan.ParseBlocks(blocks)
	if len(written) > maxTasks {
		return proposal, fmt.Errorf("there are %d new tasks, and at most %d are taken at once", len(written), maxTasks)
	}
	if proposal.Tasks, err = p.number(s, written); err != nil {
		return proposal, err
	}
	if proposal.Answers, err = answers(asked, written, proposal.Tasks, parsed.Answers); err != nil {
		return proposal, err
	}
	for _, a := range parsed.Amendments {
		phase := state.Phase(a.Document)
		proposal.Amendments = append(proposal.Amendments, state.Amendment{Document: phase, Path: p.Files.PathOf(s, phase), Old: a.Old, New: a.New})
	}
	if len(proposal.Amendments) > 0 && len(written) == 0 {
		return proposal, errors.New("a document is amended, but no task makes the change")
	}
	if _, err := p.Files.Amended(s, proposal.Amendments); err != nil {
		return proposal, err
	}
	proposal.Extra = extraBudget(len(written), p.Settings.Budget)
	encoded, err := json.Marshal(proposal)
	proposal.Hash = doc.Hash(string(encoded))
	return proposal, err
}

// extraBudget leaves alone a limit that the user chose.
func extraBudget(tasks int, chosen config.Budget) (extra config.Budget) {
	if chosen.Calls == 0 {
		extra.Calls = decide.CallsPerTask * tasks
	}
	if chosen.USD == 0 {
		extra.USD = decide.USDPerTask * float64(tasks)
	}
	return extra
}

// number gives the planner's blocks the ids that follow the plan's last, and their order.
func (p *Planner) number(s *state.State, written []plan.Task) ([]plan.Task, error) {
	var tasks []plan.Task
	var keys []string
	for i, task := range written {
		if strings.TrimSpace(task.Title) == "" {
			return nil, fmt.Errorf("new task %d has no title", i+1)
		}
		// Only a test and the task right after it that makes it pass are more than ordinary tasks.
		red := task.Kind == plan.Red && i+1 < len(written) && written[i+1].Kind == plan.Green
		green := task.Kind == plan.Green && i > 0 && written[i-1].Kind == plan.Red
		if !red && !green && task.Kind != plan.Human {
			task.Kind = plan.Ordinary
			if slices.ContainsFunc(task.Files, p.Calls.Describe(agent.Builder).Refuses) {
				task.Kind = plan.Human
			}
		}
		depends, err := renumberDepends(s, task, written[:i], keys)
		if err != nil {
			return nil, err
		}
		task.ID, task.Depends, task.Parallel, task.Line = p.nextID(s, keys), depends, false, 0
		if task = plan.Added(task, 0); depends == nil {
			task.From = task.Key // it says nothing of its order, so it waits for all before it
		}
		if task.Hold = red; green {
			task.Group = keys[i-1]
		}
		tasks, keys = append(tasks, task), append(keys, task.Key)
	}
	return tasks, nil
}

// renumberDepends resolves a block's Depends: first among the new tasks before it, and then in the plan.
func renumberDepends(s *state.State, task plan.Task, before []plan.Task, keys []string) ([]string, error) {
	depends := slices.Clone(task.Depends)
	for i, id := range depends {
		if j := slices.IndexFunc(before, func(t plan.Task) bool { return t.Key == id }); j >= 0 {
			depends[i] = keys[j]
		} else if s.Card(id) == nil {
			return nil, fmt.Errorf("new task %s depends on %s, which is neither a task of the plan nor a new task before it", task.Key, id)
		}
	}
	return depends, nil
}

var countedID = doc.Pattern(`^(.*?)(\d{1,9})$`)

// nextID counts on from the plan's last numbered task, in its style: 2.4 after 2.3, T013 after T012.
func (p *Planner) nextID(s *state.State, reserved []string) string {
	accepted := p.Files.Plan(s)
	for _, last := range slices.Backward(accepted.Tasks) {
		parts := countedID().FindStringSubmatch(last.ID)
		if parts == nil || strings.HasPrefix(last.ID, "V") {
			continue // an id such as V2 would make a checkpoint of the new task
		}
		n, _ := strconv.Atoi(parts[2]) // the pattern admits only digits
		for {
			n++
			id := fmt.Sprintf("%s%0*d", parts[1], len(parts[2]), n)
			if s.Owner(id) == nil && !slices.Contains(reserved, id) {
				return id
			}
		}
	}
	return p.Files.NextID(s, "", reserved...)
}

// answers gives each request its tasks or its reply. A request that the planner did
// not mention gets the tasks that it gave to no other.
func answers(asked []int, written, tasks []plan.Task, parsed []reply.ChangeAnswer) ([]state.Answer, error) {
	all, claimed := make([]state.Answer, len(asked)), map[string]bool{}
	for i, id := range asked {
		all[i].Request = id
	}
	for _, answer := range parsed {
		if answer.Request < 1 || answer.Request > len(asked) {
			continue
		}
		own := &all[answer.Request-1]
		own.Tasks, own.Reply = nil, answer.Declined
		for i, task := range written {
			if slices.Contains(answer.Tasks, task.Key) {
				own.Tasks, claimed[tasks[i].Key] = append(own.Tasks, tasks[i].Key), true
			}
		}
	}
	var unclaimed []string
	for _, task := range tasks {
		if !claimed[task.Key] {
			unclaimed = append(unclaimed, task.Key)
		}
	}
	for i := range all {
		switch {
		case len(all[i].Tasks) > 0 || all[i].Reply != "":
		case len(unclaimed) == 0:
			return nil, fmt.Errorf("request %d has neither a task nor a reason for declining it", i+1)
		default:
			all[i].Tasks = unclaimed
		}
	}
	if len(tasks) > 0 && !slices.ContainsFunc(all, func(a state.Answer) bool { return len(a.Tasks) > 0 }) {
		return nil, errors.New("there are new tasks, but every request is declined")
	}
	return all, nil
}
