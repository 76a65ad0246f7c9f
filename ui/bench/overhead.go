package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/spec"
)

const serial = "--max-parallel=1"

// same allows for the noise between two figures that should not differ.
func same(figure float64, as string) target { return target{1.25 * figure, "1.25 × " + as} }

func thriceTheFloor(floor float64) target { return target{3 * floor, "3 × the floor"} }

func planSizes(b *bench) {
	w := workload{tasks: independent(20)}
	pace := func(times int, c contestant) float64 { return middle(b.race(times, w, c), perTask).perTask }

	short, least, peer := pace(5, flowgate(runPlan, serial)), pace(5, floor), pace(3, ralph("--delay", "0"))
	limit := strictest(thriceTheFloor(least), target{cmp.Or(peer, 0.063), "ralph-tui"}, target{0.0874, "a tenth of ralphctl"})
	b.print(row{"Time a task: 20 tasks, serial, instant agent, headless", seconds, short, least, peer, limit})
	b.print(row{"The same with `--json`", seconds, pace(5, flowgate(runPlan, serial, "--json")), least, peer, limit})

	long := func(n int) map[string]float64 {
		w.tasks = independent(n)
		r := b.once(w, flowgate(runPlan, serial))
		b.print(row{fmt.Sprintf("Time a task: %d tasks", n), seconds, r.perTask, pace(1, floor), 0, same(short, "that of 20")})
		return largestPrompts(r)
	}
	hundreds, thousands := long(200), long(2000)
	for _, role := range slices.Sorted(maps.Keys(thousands)) {
		b.print(promptRow(role, 2000, hundreds, thousands))
	}
}

func repositorySizes(b *bench) {
	const entries = 5000
	compare := func(w workload) result {
		// The project takes longer to make than the runs, so they share it.
		p := b.prepare(w)
		defer p.remove()
		base := p.run("git", "rev-parse", "HEAD").output
		do := func(c contestant) result {
			p.run("git", "checkout", "--force", "-B", "main", base)
			return c(p, w.tasks)
		}
		least, peer, ours := do(floor), do(ralph("--delay", "0")), do(flowgate(runPlan, serial))
		b.print(row{fmt.Sprintf("Time a task: 20 tasks, %d files", w.files), seconds, ours.perTask, least.perTask, peer.perTask, thriceTheFloor(least.perTask)})
		b.print(row{"The whole of that run, lanes made and removed", seconds, ours.seconds, least.seconds, peer.seconds, target{}})
		return ours
	}
	tasks := independent(20)
	plain := compare(workload{tasks: tasks, files: entries})
	learned := b.once(workload{tasks: tasks, furnish: func(p *project) { p.fillLibrary(entries) }}, flowgate(runPlan, serial))
	b.print(row{fmt.Sprintf("Time a task: %d experience entries", entries), seconds, learned.perTask, 0, 0, same(plain.perTask, "that of as many files")})
	compare(workload{tasks: tasks, files: 50_000})
}

// fillLibrary writes lessons, of which one in fifty is about the plan's tasks.
func (p *project) fillLibrary(entries int) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range entries {
		words := sample(40, func() string { return fmt.Sprint("word", random.IntN(3000)) })
		if i%50 == 0 {
			words[0] = "write the task's id to its file"
		}
		write(filepath.Join(spec.ExperienceDir(p.repo), fmt.Sprintf("L%d.md", i)),
			fmt.Sprintf("---\nid: L%d\nkind: lesson\ntitle: %s\n---\n%s\n", i, strings.Join(words[:6], " "), strings.Join(words, " ")))
	}
}

// megabyte is a file of about that size, in which an agent of some kind talks.
func (b *bench) megabyte(kind string) string {
	line := fmt.Sprintf(map[string]string{
		"command": "%s\n",
		"claude":  `{"type":"assistant","message":{"content":[{"type":"text","text":"%s"}]}}` + "\n",
		"codex":   `{"type":"item.completed","item":{"id":"1","type":"agent_message","text":"%s"}}` + "\n",
	}[kind], strings.Repeat("word ", 40))
	path := filepath.Join(b.dir, kind+".flood")
	write(path, strings.Repeat(line, 1e6/len(line)+1))
	return "'" + path + "'"
}

func floods(b *bench) {
	flood := func(kind string) workload {
		return workload{tasks: independent(1), settings: []string{"NOISE=cat" + strings.Repeat(" "+b.megabyte(kind), 200)}}
	}
	least, peer := middle(b.race(3, flood("command"), floor), wall), b.once(flood("claude"), ralph("--delay", "0"))
	limit := strictest(target{2.7 / 2, "half of ralphctl"}, target{cmp.Or(peer.seconds, 3.6) / 2, "half of ralph-tui"})
	for _, kind := range []string{"command", "claude", "codex"} {
		ours, beside := middle(b.race(3, flood(kind), flowgate(runPlan, "--agent="+kind)), wall), result{}
		if kind == "claude" {
			beside = peer
		}
		b.print(row{"200 MB through the `" + kind + "` agent", seconds, ours.seconds, least.seconds, beside.seconds, limit})
		b.print(row{"Its peak memory", mebibytes, ours.memory, 0, beside.memory, target{limit: 60 << 20}})
	}
}
