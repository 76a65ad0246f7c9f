package prompt

import (
	"strings"

	"flowgate/spec/plan"
)

// Completion asks for what the tasks of a plan leave unsaid.
type Completion struct {
	Spec    Spec
	Tasks   []OpenTask
	Outline []string // the plan's other tasks, each as its key and title
	Output  string

	// The project's commands as they stand, and which of them may be supplied.
	Setup, Build                   string
	Quality                        []string
	AskSetup, AskBuild, AskQuality bool
}

// OpenTask is a task's block in the plan, and what it lacks.
type OpenTask struct {
	Key, Text string
	Gaps      plan.Gaps
}

// String gives the task as a list item.
func (t OpenTask) String() string {
	var lacks []string
	add := func(missing bool, name string) {
		if missing {
			lacks = append(lacks, name)
		}
	}
	add(t.Gaps.Files, "Files")
	add(t.Gaps.Depends, "Depends")
	add(t.Gaps.Verify, "Verify")
	add(t.Gaps.Criteria, "criteria")
	return "key " + t.Key + ", lacks " + strings.Join(lacks, ", ") + "\n" + t.Text
}

// Completion gives the prompt whose output file plan.ParseCompletion reads.
func (s *Set) Completion(in Completion) (string, error) {
	return s.render("complete-plan", call{"planner", "", in.Spec.Name}, in)
}
