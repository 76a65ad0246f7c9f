package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"flowgate/spec"
	"flowgate/state"
	"flowgate/state/journal"
)

var (
	asRalphex = target{0.036, "ralphex"}
	instant   = target{0.1, "instant"}
)

// answers times a command whose output must have some text near its end.
func (p *project) answers(want string, args ...string) float64 {
	return median(9, func() float64 {
		r := p.run(args...)
		if !strings.Contains(r.output, want) {
			fail("%s does not say %q:\n%s", args, want, r.output)
		}
		return r.seconds
	})
}

func commands(b *bench) {
	tasks := independent(20)
	p := b.prepare(workload{tasks: tasks})
	defer p.remove()
	var peer float64
	if b.ralph != "" {
		peer = p.answers(b.ralph, offline("ralph-tui", "--version")...)
	}
	b.print(row{"`--version`", seconds, p.answers("flowgate", "flowgate", "--version"), 0, peer, asRalphex})

	flowgate(runPlan)(p, tasks)
	b.print(row{"`status`, 1 spec", seconds, p.answers("20/20", "flowgate", "status"), 0, 0, asRalphex})
	for i := range 499 {
		for _, document := range spec.Documents {
			write(spec.Path(p.repo, fmt.Sprint("spec-", i), document), tasks.markdown())
		}
	}
	b.print(row{"`status`, 500 specs", seconds, p.answers("20/20", "flowgate", "status"), 0, 0, instant})

	for _, n := range []int{20, 200, 2000} {
		p.write("PLAN.md", independent(n).markdown())
		b.print(row{fmt.Sprintf("`lint`, %d tasks", n), seconds, p.answers("tasks", "flowgate", "lint", "PLAN.md"), 0, 0, instant})
	}
}

func night(b *bench) {
	const events = 100_000
	tasks := independent(200)
	p := b.prepare(workload{tasks: tasks})
	defer p.remove()
	defer p.stop()
	flowgate(runPlan)(p, tasks)
	p.lengthen(events)
	size := float64(must(os.Stat(p.journal().Path())).Size())
	within := target{limit: 0.2}

	attach := func() float64 {
		t := p.open("flowgate", "attach")
		defer t.close()
		return t.sees("200/200")
	}
	cold := median(5, func() float64 {
		defer p.awaitExit()
		return attach()
	})
	host := p.open("flowgate", "attach")
	defer host.close()
	host.sees("200/200")
	b.print(row{"Attach to a run of 100,000 events (" + mebibytes(size) + ")", seconds, median(5, attach), 0, 0, within})
	b.print(row{"The same, when its coordinator must be started", seconds, cold, 0, 0, within})
	b.print(row{"`analyze` of that run", seconds, p.answers("from the first call", "flowgate", "analyze"), 0, 0, within})
}

// lengthen has the calls of a finished run talk, a line an event, until its journal has so many.
func (p *project) lengthen(total int) {
	s := must(p.journal().Load())
	said := []state.Line{{Kind: "text", Text: strings.Repeat("word ", 20)}}
	var events []state.Event
	add := func(at time.Time, body state.Body) {
		events = append(events, state.Event{Seq: len(events) + 1, At: at, Body: body})
	}
	reader := must(p.journal().Read())
	defer reader.Close()
	for read := 0; read < s.Seq; {
		for _, e := range must(reader.Next(journal.ToEnd)) {
			read = e.Seq
			add(e.At, e.Body)
			if call, ok := e.Body.(*state.CallStarted); ok {
				for range (total-s.Seq)/len(s.Calls) + 1 {
					add(e.At, &state.CallSpoke{Call: call.ID, Lines: said})
				}
			}
		}
	}
	lock := must(p.journal().Lock())
	check(lock.Create(events))
	check(lock.Release())
}
