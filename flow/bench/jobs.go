package main

import (
	"time"

	"flowgate/flow/analyze"
	"flowgate/state"
	"flowgate/state/journal"
)

// shortCall is long enough to tell calls in a row from calls side by side.
const shortCall = 0.5

func start(goal string, flags ...string) []string {
	return append([]string{"flowgate", "start", "--name", specName, goal}, flags...)
}

// forGoal is a project whose stand-in planner writes a plan of so many tasks.
func (b *bench) forGoal(tasks int, settings ...string) (*project, shape) {
	w := workload{shape: independent(tasks), settings: settings}
	p := b.prepare(w)
	p.answer("planner", w.markdown())
	return p, w.shape
}

// jobs counts what small jobs cost.
func jobs(b *bench) {
	p, s := b.forGoal(1)
	defer p.remove()
	typo := p.carryOut(s, start("Fix the typo in the greeting", "--quick")...)
	b.add(row{"A typo, with `--quick`: agent calls", whole, float64(len(typo.Calls)), 3})
	b.add(row{"Its commits", whole, float64(typo.commits), 1})

	p.answer("planner", "- [ ] 9.1 Add more\n  - **Files**: more.txt\n  - **Verify**: `test -f more.txt`\n")
	changed := p.carryOut(s, "flowgate", "change", "Add more", "--yes")
	b.add(row{"One more change after a run: agent calls", whole, float64(len(changed.Calls) - len(typo.Calls)), 3})

	p, s = b.forGoal(1)
	defer p.remove()
	bug := p.carryOut(s, start("The greeting crashes on an empty name", "--quick", "--small")...)
	b.add(row{"A small bug fix: agent calls", whole, float64(len(bug.Calls)), 6})
	b.add(row{"Its gates", whole, float64(len(bug.Documents)), 1})

	p, s = b.forGoal(2, callsTake(shortCall)...)
	defer p.remove()
	feature := p.carryOut(s, start("Add the files", "--quick", "--full")...)
	b.add(row{"From a goal to two commits, with `--quick`: calls in a row", whole, float64(len(analyze.Build(feature.State).Path.Chain)), 7})
}

// nextDocument measures from an approval to the next gate, for a person who reads for longer than a call takes.
func nextDocument(b *bench) {
	p, _ := b.forGoal(1, callsTake(callTime)...)
	defer p.remove()
	defer p.stop()
	t := p.open(start("Add the files", "--full")...)
	defer t.close()
	p.await("a question", func(s *state.State) bool { return s.OpenQuestion() != nil })
	p.run("flowgate", "answer", "--enough")
	p.await("the recap", func(s *state.State) bool { return s.LastQuestion(state.QuestionRecap) != nil })
	p.run("flowgate", "answer", "--enough")
	at := func(phase state.Phase) func(*state.State) bool {
		return func(s *state.State) bool { return s.OpenGate() != nil && s.OpenGate().Phase == phase }
	}
	p.await("the research", at(state.PhaseResearch))
	b.pause(2 * callTime * time.Second)
	p.run("flowgate", "approve")
	s := p.await("the requirements", at(state.PhaseRequirements))
	var opened time.Time
	for _, e := range p.events() {
		if _, ok := e.Body.(*state.GateOpened); ok {
			opened = e.At
		}
	}
	b.add(row{"The wait for the next document, with calls of 1 s", seconds, opened.Sub(s.Document(state.PhaseResearch).Approval.At).Seconds(), 0.1})
}

// await polls the journal until its state is as wanted.
func (p *project) await(what string, wanted func(*state.State) bool) *state.State {
	for deadline := time.Now().Add(waitLimit); time.Now().Before(deadline); p.pause(20 * time.Millisecond) {
		if s, err := p.journal().Load(); err == nil && wanted(s) {
			return s
		}
	}
	fail("%s never came", what)
	return nil
}

func (p *project) events() (events []state.Event) {
	last := must(p.journal().Load()).Seq
	reader := must(p.journal().Read())
	defer reader.Close()
	for len(events) < last {
		events = append(events, must(reader.Next(journal.ToEnd))...)
	}
	return events
}
