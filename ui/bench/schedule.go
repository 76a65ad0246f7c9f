package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"flowgate/flow/analyze"
	"flowgate/spec/plan"
	"flowgate/state/config"
)

var defaultWidth = config.Defaults().MaxParallel

// nearPath is the target of a run whose critical path is so many calls of a second.
func nearPath(calls int) target {
	return target{1.2 * float64(calls), fmt.Sprintf("1.2 × its critical path of %d s", calls)}
}

func wide(b *bench) {
	w := workload{tasks: independent(20), settings: everyCall1s}
	serial := b.once(w, floor).seconds

	ours, peer := middle(b.race(3, w, flowgate(runPlan)), wall), b.once(w, ralph("--parallel")).seconds
	b.print(row{"20 independent tasks, 1 s calls, defaults (ralph-tui on its 3 workers)", seconds, ours.seconds, serial, peer,
		strictest(nearPath(w.tasks.criticalPath(defaultWidth)), target{cmp.Or(peer, 16.5) / 3, "a third of ralph-tui"})})
	b.print(row{"Agent calls a task, on that plan", number, float64(len(ours.state.Calls)) / float64(len(w.tasks)), 1, 0, target{limit: 1.4}})

	ours, peer = middle(b.race(3, w, flowgate(runPlan, "--max-parallel=8")), wall), b.once(w, ralph("--parallel", "8", "--delay", "0")).seconds
	b.print(row{"The same on 8 workers, delays off", seconds, ours.seconds, serial, peer,
		strictest(nearPath(w.tasks.criticalPath(8)), target{cmp.Or(peer, 5.6), "ralph-tui"})})
}

func shapes(b *bench) {
	b.againstPath("A chain of 8 tasks", chain(8), defaultWidth)
	b.againstPath("A wave of 60 tasks on 12 workers", independent(60), 12)
}

func (b *bench) againstPath(name string, tasks shape, width int) {
	r := b.once(workload{tasks: tasks, settings: everyCall1s}, flowgate(runPlan, "--max-parallel="+strconv.Itoa(width)))
	b.print(row{name + ", 1 s calls", seconds, r.seconds, 0, 0, nearPath(tasks.criticalPath(width))})
}

// corpus runs the shapes of real plans, and nothing that they say. Of each dialect
// that can have tasks side by side, it takes the largest plan that is short enough.
func corpus(b *bench) {
	const longestPath = 25
	data := os.Getenv("FLOWGATE_TEST_DATA")
	if data == "" {
		b.note("The shapes of real plans were not measured: FLOWGATE_TEST_DATA is not set.")
		return
	}
	for _, dialect := range []string{plan.CurdX, plan.SpecKit} {
		var largest shape
		for _, path := range must(filepath.Glob(filepath.Join(data, "corpus", dialect, "*.md"))) {
			s := shapeOf(must(plan.Parse(must(os.ReadFile(path)))))
			if len(s) > len(largest) && s.criticalPath(defaultWidth) <= longestPath {
				largest = s
			}
		}
		if largest == nil {
			fail("%s has no %s plan with a critical path of at most %d calls", data, dialect, longestPath)
		}
		b.againstPath(fmt.Sprintf("The shape of a real %s plan of %d tasks", dialect, len(largest)), largest, defaultWidth)
	}
}

func goal(b *bench) {
	const drafting = 8 // four documents, each written and then reviewed
	w := workload{tasks: independent(20), settings: everyCall1s}
	r := b.once(w, flowgate(startGoal))
	b.print(row{"Goal to last commit: `start --quick`, 20 tasks, 1 s calls", seconds, r.seconds, 0, 0, nearPath(drafting + w.tasks.criticalPath(defaultWidth))})

	path := analyze.Build(r.state).Path
	var links []string
	for _, link := range path.Chain {
		links = append(links, fmt.Sprintf("%s %s (+%s)", link.Role, link.For, seconds(link.GapSeconds)))
	}
	b.note("From the goal, %d calls, and %s with no agent at work. The critical path, with the wait before each call: %s.",
		len(r.state.Calls), seconds(path.IdleSeconds), strings.Join(links, " → "))
}

func largestPrompts(r result) map[string]float64 {
	byRole := map[string]float64{}
	for _, call := range r.state.Calls {
		byRole[call.Role] = max(byRole[call.Role], float64(call.PromptBytes))
	}
	return byRole
}

// promptRow compares a role's largest prompt in a run of so many tasks with that in a tenth of them.
func promptRow(role string, tasks int, short, long map[string]float64) row {
	return row{fmt.Sprintf("Largest %s prompt in %d tasks", role, tasks), kilobytes, long[role], 0, 0,
		target{1.1 * short[role], fmt.Sprintf("1.1 × its %s in %d", kilobytes(short[role]), tasks/10)}}
}

func prompts(b *bench) {
	largest := func(n int) map[string]float64 {
		tasks := independent(n)
		for i := 0; i < n; i += 10 {
			tasks[i].judged = true
		}
		return largestPrompts(b.once(workload{tasks: tasks}, flowgate(startGoal)))
	}
	short, long := largest(20), largest(200)
	for _, role := range slices.Sorted(maps.Keys(long)) {
		b.print(promptRow(role, 200, short, long))
	}
}
