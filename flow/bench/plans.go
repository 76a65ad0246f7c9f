package main

import (
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"flowgate/state/config"
)

// The lengths of a stand-in call and of a real plan's check, in seconds.
const (
	callTime  = 1.0
	checkTime = 0.15
)

func callsTake(seconds float64) []string { return []string{fmt.Sprint("DELAY=", seconds)} }

// plans races whole plans against a loop of one call a task, with no check.
func plans(b *bench) {
	const atOnce = 3 // their agents and checks only sleep
	shapes, ofRealPlans := loadShapes()
	shares, calls := make([]float64, len(shapes)), make([]float64, len(shapes))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, s := range shapes {
		s.check = checkTime
		group.Go(func() error {
			return attempt(func() {
				f, tasks := b.once(workload{shape: s, settings: callsTake(callTime)}, runPlan...), float64(len(s.tasks))
				shares[i], calls[i] = f.seconds/(tasks*callTime), float64(len(f.Calls))/tasks
			})
		})
	}
	check(group.Wait())
	name := fmt.Sprintf("The benchmark's own %d shapes", len(shapes))
	if ofRealPlans {
		name = fmt.Sprintf("The shapes of %d real plans", len(shapes))
	}
	b.add(row{name + ", median time", timesTheLoop, median(shares), 0.70})
	b.add(row{"The slowest of them", timesTheLoop, slices.Max(shares), 1.4})
	b.add(row{"Agent calls a task, median", number, median(calls), 1.5})
}

// wide runs tasks that need nothing of one another, where only flowgate can be in the way.
func wide(b *bench) {
	const call, tasks = 2.5, 20
	w := workload{shape: independent(tasks), settings: callsTake(call)}
	w.check = call / 5
	f := b.once(w, runPlan...)
	b.add(row{"20 independent tasks, checks a fifth as long as a call", timesTheLoop, f.seconds / (tasks * (call + w.check)), 0.40})
	widest := b.once(w, append(slices.Clone(runPlan), "--max-parallel=20")...)
	b.add(row{"Check runs a task, the most at widths 5 and 20", number, float64(max(f.checks, widest.checks)) / tasks, 5})

	f = b.once(workload{shape: independent(tasks), settings: callsTake(callTime)}, runPlan...)
	width := config.Defaults().MaxParallel
	inARow := (tasks+width-1)/width + 1 // the builders' rounds, and the sign-off
	b.add(row{"20 independent tasks, instant checks", timesThePath, f.seconds / (float64(inARow) * callTime), 1.3})
}
