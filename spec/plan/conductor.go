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

func hasTaskLabel(it *item) bool {
	return taskLabel().MatchString(it.head) || strings.Contains(it.head, manualVerification)
}

// startsWithTask reports whether a checkbox starts with "Task:" or "Task 1.1:".
func startsWithTask(it *item) bool { return hasTaskLabel(it) || it.hasTaskWord }

// outline has the checkboxes directly under each one, and the outer ones under nil.
type outline map[*item][]*item

func outlineOf(boxes []*item) outline {
	under := outline{}
	for _, it := range boxes {
		under[it.parent] = append(under[it.parent], it)
	}
	return under
}

// isPhase reports whether a checkbox is no task, and only holds some.
func (o outline) isPhase(it *item) bool {
	return !startsWithTask(it) && !numbered(it) && !hasBoldFields(it) && (slices.ContainsFunc(o[it], startsWithTask) || slices.ContainsFunc(o[it], o.isPhase))
}

// flatten replaces each phase in a list with what it holds. It also returns the phases, inner before outer.
func (o outline) flatten(list []*item) (tasks, phases []*item) {
	for _, it := range list {
		if !o.isPhase(it) {
			tasks = append(tasks, it)
			continue
		}
		inner, innerPhases := o.flatten(o[it])
		tasks, phases = append(tasks, inner...), append(append(phases, innerPhases...), it)
	}
	return tasks, phases
}

// isConductor reports whether the tasks are written as "Task: Title".
func (o outline) isConductor() bool {
	outer, _ := o.flatten(o[nil])
	labelled := filter(outer, hasTaskLabel)
	return len(labelled) > 0 && 2*len(labelled) >= len(filter(outer, func(it *item) bool { return !it.hasTaskWord })) ||
		slices.ContainsFunc(labelled, func(it *item) bool { return strings.Contains(it.head, manualVerification) })
}

// isNumberedConductor reports whether the tasks are written as "Task 1.1: Title", with
// phases or steps that a plain checklist would take for tasks.
func (o outline) isNumberedConductor() bool {
	outer, phases := o.flatten(o[nil])
	withTaskWord := filter(outer, func(it *item) bool { return it.hasTaskWord })
	hasSteps := slices.ContainsFunc(withTaskWord, func(it *item) bool { return len(o[it]) > 0 })
	holdsTasks := slices.ContainsFunc(withTaskWord, func(it *item) bool { return slices.ContainsFunc(o[it], numbered) })
	return 2*len(withTaskWord) >= len(outer) && (hasSteps || len(phases) > 0) && !holdsTasks
}

// conductorTasks returns the outer checkboxes of each list that has a task, or those
// in its phases. The boxes under a task are its steps.
func (o outline) conductorTasks(lines []doc.Line) (tasks, phases []*item) {
	for _, list := range lists(o[nil], lines) {
		if opened, theirPhases := o.flatten(list); slices.ContainsFunc(opened, startsWithTask) {
			tasks, phases = append(tasks, opened...), append(phases, theirPhases...)
		}
	}
	for _, phase := range phases {
		phase.children = o[phase]
	}
	for _, it := range tasks {
		if m := taskLabel().FindString(it.head); m != "" {
			it.title = it.head[len(m):]
			if strings.Count(m, "**") == 1 {
				it.title = strings.Replace(it.title, "**", "", 1)
			}
		}
		// The key depends on the title, and must not change when Conductor finishes the task.
		it.title = commitNote().ReplaceAllString(it.title, "")
		it.human = strings.HasPrefix(it.title, manualVerification)
	}
	return tasks, phases
}
