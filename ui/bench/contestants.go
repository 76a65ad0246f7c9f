package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// workload is a plan, and the project to carry it out in.
type workload struct {
	tasks    shape
	files    int
	settings []string       // for the stand-in agent
	furnish  func(*project) // adds to the project
}

const smallRepository = 10

// everyCall1s makes each agent call take a second.
var everyCall1s = []string{"DELAY=1"}

func (b *bench) prepare(w workload) *project {
	p := b.project(max(w.files, smallRepository), w.settings...)
	p.write("PLAN.md", w.tasks.markdown())
	if w.furnish != nil {
		w.furnish(p)
	}
	p.commit()
	return p
}

// A contestant carries out the plan of a prepared project.
type contestant func(*project, shape) result

// race has a contestant do a workload so many times, each in a new project.
func (b *bench) race(times int, w workload, c contestant) []result {
	return sample(times, func() result {
		p := b.prepare(w)
		defer p.remove()
		return c(p, w.tasks)
	})
}

func (b *bench) once(w workload, c contestant) result { return b.race(1, w, c)[0] }

var (
	runPlan   = []string{"flowgate", "run", "PLAN.md", "--yes"}
	startGoal = []string{"flowgate", "start", "--quick", "--name", specName, "Add the files"}
)

// flowgate exits with 0 only when every task is checked, committed and reviewed.
func flowgate(command []string, flags ...string) contestant {
	return func(p *project, tasks shape) result {
		r := p.build(tasks, slices.Concat(command, flags)...)
		r.state = must(p.journal().Load())
		return r
	}
}

// floor is the least that any tool must do: agent, check, add and commit.
func floor(p *project, tasks shape) result {
	const loop = `for id; do
		FLOWGATE_ROLE=builder FLOWGATE_TASK=$id agent <PLAN.md >/dev/null
		sh -c "test -f $id.txt"
		git add -A
		git commit -qm "feat: task $id"
	done`
	args := []string{"sh", "-ec", loop, "floor"}
	for i := range tasks {
		args = append(args, tasks.id(i))
	}
	return p.build(tasks, args...)
}

// ralph gives an empty result where ralph-tui can't run.
func ralph(flags ...string) contestant {
	return func(p *project, tasks shape) result {
		if p.ralph == "" {
			return result{}
		}
		p.configureRalph(tasks)
		return p.build(tasks, ralphRun(append(flags, "--headless")...)...)
	}
}

// offline keeps a program to the loopback interface: ralph-tui would fetch things.
func offline(args ...string) []string {
	return append([]string{"unshare", "-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "offline"}, args...)
}

func ralphRun(flags ...string) []string {
	return append(offline("ralph-tui", "run", "--prd", "prd.json", "--agent", "claude", "--iterations", "0", "--no-setup", "--no-notify"), flags...)
}

func (b *bench) findRalph() {
	if runtime.GOOS != "linux" || errors.Join(b.link("ralph-tui"), b.link("bun")) != nil {
		b.note("ralph-tui was not measured: that takes Linux, and ralph-tui and bun on PATH. Targets use its recorded figures.")
		return
	}
	p := b.project(0)
	defer p.remove()
	if err := attempt(func() { b.ralph = p.run(offline("ralph-tui", "--version")...).output }); err != nil {
		b.note("ralph-tui was not measured, and targets use its recorded figures: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
}

func (p *project) configureRalph(tasks shape) {
	type story struct {
		ID        string   `json:"id"`
		Title     string   `json:"title"`
		Passes    bool     `json:"passes"`
		DependsOn []string `json:"dependsOn"`
	}
	var stories []story
	for i := range tasks {
		stories = append(stories, story{ID: tasks.id(i), Title: tasks.title(i), DependsOn: tasks.depends(i)})
	}
	p.write("prd.json", fmt.Sprintf(`{"name": "plan", "userStories": %s}`, must(json.Marshal(stories))))
	p.write(".ralph-tui/config.toml", "configVersion = \"2.1\"\nautoCommit = true\n")
	p.write(".gitignore", ".ralph-tui/\n")
	p.commit()
}
