package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/state"
)

// workload is a plan, and the project to carry it out in.
type workload struct {
	shape
	files    int      // in the repository
	settings []string // for the stand-in agent, as NAME=VALUE
}

const smallRepository = 10

var runPlan = []string{"flowgate", "run", "PLAN.md", "--yes"}

// prepare makes a project with the plan in PLAN.md, and the stand-in agent's answers for it.
func (b *bench) prepare(w workload) *project {
	p := b.project(max(w.files, smallRepository), w.settings...)
	p.write("PLAN.md", w.markdown())
	p.answer("planner", w.completion())
	for _, t := range w.tasks {
		p.answer(t.id, w.script(t))
	}
	p.commit()
	return p
}

func (p *project) answer(name, text string) { write(filepath.Join(p.home, "answers", name), text) }

// finished is a run that has ended.
type finished struct {
	result
	*state.State
	checks  int // runs of the checks that take time
	commits int
}

// once runs flowgate on a new project.
func (b *bench) once(w workload, args ...string) finished {
	p := b.prepare(w)
	defer p.remove()
	return p.carryOut(w.shape, args...)
}

// carryOut runs a command that must exit with 0 and leave every task's work on the branch.
func (p *project) carryOut(s shape, args ...string) finished {
	before := p.run("git", "rev-parse", "HEAD").output
	f := finished{result: p.run(args...)}
	for _, t := range s.tasks {
		for _, file := range t.files {
			if committed := must(p.command("git", "show", "HEAD:"+file).Output()); !slices.Contains(strings.Split(string(committed), "\n"), "task "+t.id) {
				fail("%s: the work of task %s is not in %s\n%s", s.name, t.id, file, f.output)
			}
		}
	}
	f.State = must(p.journal().Load())
	log, _ := os.ReadFile(p.checkLog) // without it, no check has run
	f.checks, f.commits = len(log), strings.Count(string(must(p.command("git", "rev-list", before+"..HEAD").Output())), "\n")
	return f
}
