package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var (
	taskLabel = doc.Pattern(`^(\*\*)?Task(\*\*)?\s*[:：](\*\*)?\s*`)
	// commitNote is the commit's hash, which Conductor appends to a task that it has finished.
	commitNote = doc.Pattern(`\s+(?:<!--|[\[(])?\s*(?:(?i:commit):? *)?\x60?[0-9a-f]{7}(?:[0-9a-f]{33}|[0-9a-f])?\x60?\s*(?:-->|[\])])?$`)
)

// manualVerification starts the task with which Conductor ends each phase. Its
// workflow has a person try the work and confirm it.
const manualVerification = "Conductor - User Manual Verification"

func isLabelled(it *item) bool {
	return taskLabel().MatchString(it.head) || strings.Contains(it.head, manualVerification)
}

// isConductor reports whether the outer checkboxes are written as "Task: Title".
func isConductor(top []*item) bool {
	labelled := keep(top, isLabelled)
	return len(labelled) > 0 && 2*len(labelled) >= len(keep(top, func(it *item) bool { return !it.worded })) ||
		slices.ContainsFunc(labelled, func(it *item) bool { return strings.Contains(it.head, manualVerification) })
}

// conductorTasks returns the outer checkboxes of each list that has a task. The
// boxes under one are its steps.
func conductorTasks(top []*item, lines []doc.Line) (tasks []*item) {
	for _, list := range lists(top, lines) {
		if slices.ContainsFunc(list, func(it *item) bool { return isLabelled(it) || it.worded }) {
			tasks = append(tasks, list...)
		}
	}
	for _, it := range tasks {
		if m := taskLabel().FindString(it.head); m != "" {
			it.title = it.head[len(m):]
			if strings.Count(m, "**") == 1 {
				it.title = strings.Replace(it.title, "**", "", 1)
			}
		}
		// The key rests on the title, and must not change when Conductor finishes the task.
		it.title = commitNote().ReplaceAllString(it.title, "")
		it.human = strings.HasPrefix(it.title, manualVerification)
	}
	return tasks
}
