package draft_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// answerer answers a question in any role, and scribbles wherever it can.
const answerer = `
asked() { grep -q '^## The question' "$PROMPT" && { echo scribble | tee -a specs/greet/*.md >scribble.txt; latch answer; echo "Because, says the $FLOWGATE_ROLE."; }; }
architect() { asked || echo '# Design' >"$FLOWGATE_OUTPUT"; }
planner() { asked || cp "$SCRATCH/tasks.md" "$FLOWGATE_OUTPUT"; }
builder() { asked || { latch build; build; }; }
`

// inquire asks a question, and returns it once its answer has come or failed.
func inquire(run *flowtest.Session, question control.Command) *state.Inquiry {
	question.Verb = control.Ask
	run.Do(question)
	inquiry := run.State.Inquiries[len(run.State.Inquiries)-1]
	run.Until("the answer comes", func(*state.State) bool { return inquiry.Reply != nil })
	return inquiry
}

func TestAQuestionAtAGateIsAnsweredByItsWriterAndChangesNothing(t *testing.T) {
	p := project(t, answerer)
	run := skipTo(p, design)
	d := run.Gate(design)

	first := inquire(run, control.Command{Text: "Why one file?", Quote: "# Design"})
	inquire(run, control.Command{Text: "And why that?", Quote: "# Design", By: "bo"})
	mentions(t, last(p.Prompts("architect", "")), "# Design", "Why one file?", "Because, says the architect.", "And why that?")
	inquire(run, control.Command{Text: "Something else"})
	flowtest.Equal(t, "another thread is quoted", strings.Contains(last(p.Prompts("architect", "")), "Why one file?"), false)

	equal(t, "the answer", first.Reply.Text, "Because, says the architect.")
	count(t, "revisions and comments", len(d.Revisions)+len(d.Comments), 1)
	equal(t, "the design", p.Read("specs/greet/design.md"), "# Design\n")
	run.Pass(design, tasks)
	endsAs(t, state.Complete, run.End())
	equal(t, "scribbles", p.Sh("git grep -l scribble HEAD || true; git status --short"), "")
}

func TestAQuestionAboutATaskLeavesItsCardAlone(t *testing.T) {
	p := project(t, answerer)
	building := p.Latch("build")
	run := skipTo(p, state.PhaseRun)
	building(func() {
		equal(t, "while it is built", inquire(run, control.Command{Card: "1.1", Text: "Why?"}).Reply.Text, "Because, says the planner.")
	})
	run.Until("the run ends", func(s *state.State) bool { return s.Finished() && !s.Busy })

	worked := run.State.Worked
	equal(t, "afterwards", inquire(run, control.Command{Card: "1.1", Text: "How?"}).Reply.Text, "Because, says the builder.")
	flowtest.Equal(t, "the time worked", run.State.Worked, worked)

	mentions(t, last(p.Prompts("builder", "")), "+1.1", "Write 1.1")
	run.Refuses(control.Command{Verb: control.Ask, Card: "9.9", Text: "Why?"}, `no task "9.9"`)
	run.Refuses(control.Command{Verb: control.Ask, Card: "1.1", Text: " "}, "empty")
	count(t, "the card's calls", len(endsAs(t, state.Complete, run.End()).Card("1.1").Calls), 1)
}

func TestAQuestionThatGetsNoAnswerStopsNothing(t *testing.T) {
	p := project(t, `architect() { [ $N = 1 ] || exit 7; echo '# Design' >"$FLOWGATE_OUTPUT"; }`)
	run := skipTo(p, design)
	run.Gate(design)

	mentions(t, inquire(run, control.Command{Text: "Why?"}).Reply.Failure, "7")

	run.Pass(design)
	run.Gate(tasks)
}

func TestAQuestionIsAnsweredDuringAPauseAndEndsWithItsCoordinator(t *testing.T) {
	p := project(t, answerer)
	run := skipTo(p, design)
	run.Gate(design)
	run.Do(control.Command{Verb: control.Pause})
	flowtest.Equal(t, "answered", inquire(run, control.Command{Text: "Why?"}).Answered(), true)

	answering := p.Latch("answer")
	run.Do(control.Command{Verb: control.Ask, Text: "Really?"})
	answering(func() {
		run.Stop()
		run.End()
	})

	mentions(t, p.Begin(flow.Mode{}).End().Inquiries[1].Reply.Failure, "stopped")
}
