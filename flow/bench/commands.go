package main

import (
	"fmt"
	"strings"
	"time"

	"flowgate/spec"
	"flowgate/state"
)

func status(b *bench) {
	w := workload{shape: independent(5)}
	p := b.prepare(w)
	defer p.remove()
	p.carryOut(w.shape, runPlan...)
	for i := range 499 {
		for _, document := range spec.Documents {
			write(spec.Path(p.repo, fmt.Sprint("spec-", i), document), independent(20).markdown())
		}
	}
	took := median(sample(9, func() float64 {
		r := p.run("flowgate", "status")
		if !strings.Contains(r.output, "5/5") {
			fail("status does not show the finished spec:\n%s", r.output)
		}
		return r.seconds
	}))
	b.add(row{"`status` of 500 specs", seconds, took, 0.1})
}

func attach(b *bench) {
	w := workload{shape: independent(100)}
	p := b.prepare(w)
	defer p.remove()
	defer p.stop()
	p.carryOut(w.shape, runPlan...)
	p.lengthen(100_000)
	host := p.open("flowgate", "attach")
	defer host.close()
	host.sees("100/100")
	took := median(sample(5, func() float64 {
		t := p.open("flowgate", "attach")
		defer t.close()
		return t.sees("100/100")
	}))
	b.add(row{"Attach to a run of 100,000 events", seconds, took, 0.3})
}

// lengthen has the calls of a finished run talk, a line an event, until its journal has so many.
func (p *project) lengthen(total int) {
	s := must(p.journal().Load())
	said := []state.Line{{Kind: "text", Text: strings.Repeat("word ", 20)}}
	var events []state.Event
	add := func(at time.Time, body state.Body) {
		events = append(events, state.Event{Seq: len(events) + 1, At: at, Body: body})
	}
	for _, e := range p.events() {
		add(e.At, e.Body)
		if call, ok := e.Body.(*state.CallStarted); ok {
			for range (total-s.Seq)/len(s.Calls) + 1 {
				add(e.At, &state.CallOutput{Call: call.ID, Lines: said})
			}
		}
	}
	lock := must(p.journal().Lock())
	check(lock.Create(events))
	check(lock.Release())
}
