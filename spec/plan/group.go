package plan

import (
	"slices"

	"flowgate/spec/doc"
)

var (
	startsServer = doc.Pattern(`(?i)\b(?:e2e start ?up|(?:start|launch|boot)\b.*\b(?:server|instance|services?|app|containers?))\b|启动`)
	stopsServer  = doc.Pattern(`(?i)\b(?:clean ?up|tear ?down|stop|shut ?down)\b|清理|停止`)
)

// group finds the tasks that must share a lane. A group is a stretch of the plan
// that no dependency on a later task touches or spans, so running it in order
// never waits for anything that waits for it.
func (p *Plan) group() {
	tangled, reach := make([]bool, len(p.Tasks)), -1
	for i := range p.Tasks {
		t := &p.Tasks[i]
		t.Group = t.Key
		for _, key := range t.Depends {
			if j := p.index[key]; j > i {
				reach = max(reach, j)
			}
		}
		tangled[i] = i <= reach
	}
	for i := 0; i < len(p.Tasks); {
		t, last, seen := &p.Tasks[i], i, i
		if t.Kind == Red {
			last, seen = p.lastGreen(i)
		} else if t.Kind == Verify && (t.ID == "VE1" || startsServer().MatchString(t.Title)) {
			last, seen = p.cleanUp(i)
		}
		switch {
		case last == i:
			p.warnOfLoneReds(p.Tasks[i : seen+1])
			last = seen
		case slices.Contains(tangled[i:last+1], true):
			p.report(doc.Warning, t, "cannot share a lane with %s, because a task near them depends on a later one; list tasks after what they need", p.Tasks[last].Key)
		default:
			join(p.Tasks[i : last+1])
		}
		i = last + 1
	}
}

// lastGreen returns the [GREEN] that ends the stretch begun by a [RED], or the
// [RED] itself, and the last task that needs no second look.
func (p *Plan) lastGreen(first int) (last, seen int) {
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

// cleanUp is like lastGreen, for a checkpoint that starts a server and the one that stops it.
func (p *Plan) cleanUp(first int) (last, seen int) {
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

func (p *Plan) warnOfLoneReds(tasks []Task) {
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
