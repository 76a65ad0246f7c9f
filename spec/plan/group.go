package plan

import (
	"slices"

	"flowgate/spec/doc"
)

var (
	startsServer = doc.Pattern(`(?i)\b(?:e2e start ?up|(?:start|launch|boot)\b.*\b(?:server|instance|services?|app|containers?))\b|启动`)
	stopsServer  = doc.Pattern(`(?i)\b(?:clean ?up|tear ?down|stop|shut ?down)\b|清理|停止`)
)

// group finds the tasks that must share a lane. A group's tasks run in their written order, which
// could deadlock if a dependency on a later task began, ended or passed among them. Such tasks get no group.
func (p *Plan) group() {
	spannedByLaterDepends, reach := make([]bool, len(p.Tasks)), -1
	for i := range p.Tasks {
		t := &p.Tasks[i]
		t.Group = t.Key
		for _, key := range t.Depends {
			if j := p.index[key]; j > i {
				reach = max(reach, j)
			}
		}
		spannedByLaterDepends[i] = i <= reach
	}
	for i := 0; i < len(p.Tasks); {
		t, last, seen := &p.Tasks[i], i, i
		if t.Kind == Red {
			last, seen = p.findGreen(i)
		} else if t.Kind == Verify && (t.ID == "VE1" || startsServer().MatchString(t.Title)) {
			last, seen = p.findCleanup(i)
		}
		switch {
		case last == i:
			p.warnOfUnpairedReds(p.Tasks[i : seen+1])
			last = seen
		case slices.Contains(spannedByLaterDepends[i:last+1], true):
			p.report(doc.Warning, t, "cannot share a lane with %s, because a task near them depends on a later one; list tasks after what they need", p.Tasks[last].Key)
		default:
			join(p.Tasks[i : last+1])
		}
		i = last + 1
	}
}

// findGreen returns the index of the [GREEN] that goes with a [RED], or of the [RED] if it
// has none. Seen is the last index that it examined, after which the caller continues.
func (p *Plan) findGreen(first int) (last, seen int) {
	last, unanswered := first, 0
	for seen = first; seen < len(p.Tasks); seen++ {
		t := &p.Tasks[seen]
		moved := t.Phase != p.Tasks[last].Phase
		if t.Kind == Delivery || t.Kind == Human || t.Kind == Red && (last > first || moved) || last > first && moved {
			break
		}
		if t.Kind == Red {
			unanswered++
		} else if t.Kind == Green {
			if last, unanswered = seen, unanswered-1; unanswered == 0 {
				break
			}
		}
	}
	return last, seen - 1
}

// findCleanup is like findGreen, for a checkpoint that starts a server and the one that stops it.
func (p *Plan) findCleanup(first int) (last, seen int) {
	for seen = first + 1; seen < len(p.Tasks); seen++ {
		t := &p.Tasks[seen]
		if t.Phase != p.Tasks[first].Phase || t.Kind == Red || t.Kind == Delivery || t.Kind == Human {
			break
		}
		if t.Kind == Verify && stopsServer().MatchString(t.Title) {
			return seen, seen
		}
	}
	return first, seen - 1
}

func (p *Plan) warnOfUnpairedReds(tasks []Task) {
	for i := range tasks {
		if t := &tasks[i]; t.Kind == Red && !t.Ticked {
			p.report(doc.Warning, t, "is [RED] with no [GREEN] after it, so its failing test lands alone; add the task that makes it pass")
		}
	}
}

func join(tasks []Task) {
	serves, laterOpen := tasks[0].Kind != Red, false
	for i := len(tasks) - 1; i >= 0; i-- {
		t := &tasks[i]
		t.Group, t.Serves = tasks[0].Key, serves
		// An open task is never held for one that is already ticked.
		t.Hold = !serves && i < len(tasks)-1 && (laterOpen || t.Ticked)
		laterOpen = laterOpen || !t.Ticked
	}
}
