package analyze

import (
	"slices"
	"sort"
	"time"

	"flowgate/state"
)

// Timeline is what ran side by side. Times count from its start: in seconds of
// work for a run, and in agent calls for a forecast.
type Timeline struct {
	Length   float64   `json:"length"`
	InOrder  float64   `json:"in_order"` // the length, were only one thing to run at a time
	Lanes    [][]Bar   `json:"lanes"`    // builders' work
	Checks   [][]Bar   `json:"checks"`   // tasks that needed no builder
	Reviews  [][]Bar   `json:"reviews"`
	Landings []float64 `json:"landings"`
}

// Bar is one attempt at a task, or one round of a review.
type Bar struct {
	Name    string  `json:"name"`
	Start   float64 `json:"start"`
	Steps   []Step  `json:"steps"`
	Ending  Ending  `json:"ending,omitzero"`
	Longest bool    `json:"longest,omitzero"` // it is on the longest chain

	task string // the card of an attempt
}

// Step is a stretch of a bar, from where the one before it ends.
type Step struct {
	Kind state.Step `json:"kind"` // build, check or evaluate
	End  float64    `json:"end"`
}

// Ending is how a bar ends, where that is worth a mark.
type Ending string

// The endings.
const (
	Failed  Ending = "failed"
	Passed  Ending = "passed" // of a review
	Running Ending = "running"
)

// End is when the bar's last step ends.
func (b Bar) End() float64 {
	if len(b.Steps) == 0 {
		return b.Start
	}
	return b.Steps[len(b.Steps)-1].End
}

func (b *Bar) extend(kind state.Step, end float64) {
	if end > b.End() {
		b.Steps = append(b.Steps, Step{kind, end})
	}
}

// Bars returns the bars of every row.
func (t Timeline) Bars() []Bar { return slices.Concat(slices.Concat(t.Lanes, t.Checks, t.Reviews)...) }

func (t *Timeline) measure() {
	for _, bar := range t.Bars() {
		t.Length, t.InOrder = max(t.Length, bar.End()), t.InOrder+bar.End()-bar.Start
	}
	for _, at := range t.Landings {
		t.Length = max(t.Length, at)
	}
}

// Forecast returns the timeline that the tasks gate expects.
func Forecast(slots []state.Slot) (t Timeline) {
	var checks []Bar
	for _, slot := range slots {
		calls := func(units int) float64 { return float64(slot.Start+units) / state.CallLength }
		bar := Bar{Name: slot.Task, Start: calls(0), Longest: slot.Longest}
		bar.extend(state.StepBuild, calls(slot.Build))
		bar.extend(state.StepCheck, calls(slot.Build+slot.Check))
		bar.extend(state.StepEvaluate, calls(slot.Build+slot.Check+slot.Evaluate))
		for len(t.Lanes) < slot.Lane {
			t.Lanes = append(t.Lanes, nil)
		}
		if slot.Lane > 0 {
			t.Lanes[slot.Lane-1] = append(t.Lanes[slot.Lane-1], bar)
		} else if len(bar.Steps) > 0 {
			checks = append(checks, bar)
		}
	}
	t.Checks = inRows(checks)
	t.measure()
	return t
}

// inRows puts each bar after its task's last attempt, or else in the first row that is free.
func inRows(bars []Bar) [][]Bar {
	sort.SliceStable(bars, func(i, j int) bool { return bars[i].Start < bars[j].Start })
	rows := [][]Bar{}
	for _, bar := range bars {
		free := func(row []Bar) bool { return row[len(row)-1].End() <= bar.Start }
		i := slices.IndexFunc(rows, func(row []Bar) bool { return free(row) && row[len(row)-1].task == bar.task })
		if i < 0 {
			i = slices.IndexFunc(rows, free)
		}
		if i < 0 {
			i, rows = len(rows), append(rows, nil)
		}
		rows[i] = append(rows[i], bar)
	}
	return rows
}

// Observe returns the timeline of a run. Time in which nothing was being done is
// left out. Work that is under way counts up to now, or with a zero now, as stopped.
func Observe(s *state.State, now time.Time) Timeline {
	o := observer{State: s, now: now, longest: longestChain(s)}
	for _, card := range s.Cards {
		if len(card.Attempts) > 0 && (o.began.IsZero() || card.Attempts[0].Started.Before(o.began)) {
			o.began = card.Attempts[0].Started
		}
	}
	t := Timeline{Landings: []float64{}}
	var built, checked, reviewed []Bar
	for _, card := range s.Cards {
		for i := range card.Attempts {
			if bar := o.attempt(card, i); card.Checkpoint() && card.Attempts[i].Fix == "" {
				checked = append(checked, bar)
			} else {
				built = append(built, bar)
			}
		}
		if !card.Landed.IsZero() {
			t.Landings = append(t.Landings, o.at(card.Landed))
		}
	}
	for _, review := range s.Reviews {
		for i := range review.Rounds {
			reviewed = append(reviewed, o.round(review, i))
		}
	}
	t.Lanes, t.Checks, t.Reviews = inRows(built), inRows(checked), inRows(reviewed)
	t.measure()
	return t
}

type observer struct {
	*state.State
	began, now time.Time
	longest    map[*state.Card]bool
}

func (o *observer) at(t time.Time) float64 {
	return max(0, o.WorkedBy(t)-o.WorkedBy(o.began)).Seconds()
}

// withCalls adds the calls that began within a bar, and counts the time between them as checking.
func (o *observer) withCalls(bar *Bar, ids []int, from, before time.Time) {
	for _, id := range ids {
		call := o.Call(id)
		if call.Started.Before(from) || !before.IsZero() && !call.Started.Before(before) {
			continue
		}
		kind, ended := state.StepBuild, end(o.State, call)
		if call.Role == "evaluator" {
			kind = state.StepEvaluate
		}
		if call.Ended.IsZero() && !o.now.IsZero() {
			ended = o.now
		}
		bar.extend(state.StepCheck, o.at(call.Started))
		bar.extend(kind, o.at(ended))
	}
}

// attempt ends when the work is proven, since the wait to land holds no lane.
func (o *observer) attempt(card *state.Card, i int) Bar {
	attempt := card.Attempts[i]
	bar, ended := Bar{Name: card.Key, Start: o.at(attempt.Started), Longest: o.longest[card], task: card.Key}, attempt.Ended
	if attempt.Fix != "" {
		bar.Name = attempt.Fix
	}
	o.withCalls(&bar, card.Calls, attempt.Started, attempt.Ended)
	switch {
	case !attempt.Proven.IsZero():
		ended = attempt.Proven
	case ended.IsZero() && card.Step != "" && !o.now.IsZero():
		bar.Ending, ended = Running, o.now
	case attempt.Failure == nil:
		return bar // it was stopped, and is marked as ended only when the next begins
	}
	if attempt.Failure != nil {
		bar.Ending = Failed
	}
	bar.extend(state.StepCheck, o.at(ended))
	return bar
}

func (o *observer) round(review *state.Review, i int) Bar {
	round := review.Rounds[i]
	bar := Bar{Name: review.Title, Start: o.at(round.Started)}
	var next time.Time
	if i+1 < len(review.Rounds) {
		next = review.Rounds[i+1].Started
	}
	o.withCalls(&bar, review.Calls, round.Started, next)
	switch {
	case round.Verdict == state.Pass:
		bar.Ending = Passed
	case round.Verdict != "":
		bar.Ending = Failed
	case !o.now.IsZero():
		bar.Ending = Running
		bar.extend(state.StepCheck, o.at(o.now))
	}
	return bar
}
