package draft_test

import (
	"slices"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// draftedAhead waits until a document has a draft from the present earlier texts, and all is at rest.
func draftedAhead(run *flowtest.Session, phase state.Phase) {
	run.Until(string(phase)+" is drafted ahead", func(s *state.State) bool { return s.UpToDateAhead(s.Document(phase)) != nil && !s.Busy })
}

func TestAPersonWhoReadsForAsLongAsACallNeverWaits(t *testing.T) {
	p := project(t, "")
	run := skipTo(p, research)

	for _, step := range [][2]state.Phase{{research, requirements}, {requirements, design}, {design, tasks}} {
		run.Gate(step[0])
		draftedAhead(run, step[1])
		before := len(run.State.Calls)
		run.Pass(step[0])
		run.Gate(step[1])
		for _, call := range run.State.Calls[before:] {
			if call.Ahead == "" {
				t.Errorf("after the %s, the gate waited for the %s", step[0], call.Role)
			}
		}
	}
}

func TestADraftAheadIsNeitherShownNorCommittedNorRunAndSurvivesARestart(t *testing.T) {
	p := project(t, "")
	p.Share("tasks.md", task("1.1", "Verify: `touch "+p.Scratch+"/ran`"))
	run := skipTo(p, design)
	run.Gate(design)
	draftedAhead(run, tasks)
	s := run.End()

	count(t, "revisions", len(s.Document(tasks).Revisions), 0)
	equal(t, "files", p.Sh("ls specs/greet '"+p.Scratch+"' | grep -c '^ran$' || true; ls specs/greet"), "0\ndesign.md\nrequirements.md\nresearch.md")
	equal(t, "commits of it", p.Git("log", "--all", "--format=%s", "--", "specs/greet/tasks.md"), "")

	run = p.Begin(flow.Mode{Linger: true})
	leave, err := run.Join("bo", false)
	if err != nil {
		t.Fatal(err)
	}
	defer leave()
	run.Pass(design)
	run.Gate(tasks)
	count(t, "plans", len(p.Prompts("planner", "")), 1)
}

func TestAnApprovalDuringTheDraftWaitsForThatCallAndMakesNoOther(t *testing.T) {
	p := project(t, appender)
	drafting := p.Latch("architect")
	run := skipTo(p, requirements)

	drafting(func() { run.Pass(requirements) })

	equal(t, "the design", run.Gate(design).Latest().Text, "# Title\n\nline 1\n")
}

func TestARevisionCostsOneCallForTheDraftAheadWhichIsRevisedByTheDifference(t *testing.T) {
	p := project(t, appender)
	drafting := p.Latch("architect")
	run := skipTo(p, requirements)

	drafting(func() {
		for range 2 {
			run.Gate(requirements)
			run.Do(control.Command{Verb: control.Revise, Text: "say more"})
		}
		run.Gate(requirements)
	})
	draftedAhead(run, design)
	run.Pass(requirements)

	equal(t, "the design", run.Gate(design).Latest().Text, "# Title\n\nline 1\n# Title\n\nline 2\n")
	mentions(t, last(p.Prompts("architect", "")), "This is a revision", "+line 2", "+line 3")
}

func TestADraftOfAnOlderTextIsNeverTakenAsItIs(t *testing.T) {
	p := project(t, appender)
	run := skipTo(p, requirements)
	run.Gate(requirements)
	draftedAhead(run, design)
	run.End()
	p.Sh("echo '- FR-2: it waves' >>specs/greet/requirements.md")
	endsAs(t, state.Waiting, p.Begin(flow.Mode{}).End())
	count(t, "designs drafted with nobody reading", len(p.Prompts("architect", "")), 1)

	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Approve}); err != nil {
		t.Fatal(err)
	}
	s := p.Begin(flow.Mode{}).End()

	mentions(t, s.Document(design).Latest().Text, "line 1", "line 2")
	mentions(t, last(p.Prompts("architect", "")), "+- FR-2: it waves")
}

func TestADraftThatWasCutShortIsMadeAgain(t *testing.T) {
	p := project(t, appender)
	drafting := p.Latch("architect")
	run := skipTo(p, requirements)
	drafting(func() {
		run.Stop()
		run.End()
	})

	run = p.Begin(flow.Mode{Linger: true})
	draftedAhead(run, design)
	run.Pass(requirements)

	equal(t, "the design", run.Gate(design).Latest().Text, "# Title\n\nline 2\n")
}

func TestAWritersQuestionWaitsForItsDocumentsTurn(t *testing.T) {
	p := project(t, asker)
	run := skipTo(p, research)
	run.Gate(research)
	draftedAhead(run, requirements)
	equal(t, "needs", needs(run.State), "[{gate  specs/greet/research.md is at its gate}]")

	run.Pass(research)

	equal(t, "the question", question(run).Text, "Formal?")
	count(t, "calls", len(p.Prompts("product-manager", "")), 1)
}

func TestASpentBudgetDraftsNothingAheadAndPausesNobody(t *testing.T) {
	p := project(t, "")
	p.Options.Flags.Budget.Calls = 2 // the research's
	run := skipTo(p, research)
	run.Gate(research)
	draftedAhead(run, requirements)

	flowtest.Equal(t, "paused", run.State.Pause != nil, false)
	count(t, "calls", len(run.State.Calls), 2)
}

func TestQuickModeReviewsEachDocumentBesideTheNextWriter(t *testing.T) {
	// Each review ends only once the next writer has begun, so calls in a row would never end.
	p := project(t, `reviewer() {
		case $N in 1) next=product-manager ;; 2) next=architect ;; *) next=planner ;; esac
		until [ -f "$SCRATCH/calls/$next,,1" ]; do sleep 0.02; done
		echo REVIEW_PASS
	}`)
	p.Share("tasks.md", task("1.1", "Depends: none")+task("1.2", "Depends: none"))

	s := endsAs(t, state.Complete, quick(p, featureGoal))

	writers := slices.DeleteFunc(slices.Clone(s.Calls), func(c *state.Call) bool { return c.Ahead == "" })
	equal(t, "drafted ahead", roles(&state.State{Calls: writers}), "product-manager architect planner")
	for role := range strings.FieldsSeq("product-manager architect planner") {
		count(t, role, len(p.Prompts(role, "")), 1)
	}
}

func TestResearchRunsDuringTheInterviewsLastQuestions(t *testing.T) {
	p := project(t, "")
	run := watch(p, featureGoal)
	answer(run, "a", "b", "c", "d", "e")
	run.Until("every topic is researched", func(s *state.State) bool {
		return s.OpenQuestion() != nil && !slices.ContainsFunc(s.Topics, func(t *state.Topic) bool { return !t.Done })
	})
	run.Do(control.Command{Verb: control.Answer, ID: run.State.Questions[0].ID, Text: "second thought"})
	run.Until("the topics are researched again", func(s *state.State) bool { return !s.Busy && s.Topic("practice").Done })
	mentions(t, last(p.Prompts("researcher", "")), "second thought")
	before := len(run.State.Calls)

	answer(run, "whichever", "Start the research")

	run.Gate(research)
	flowtest.Equal(t, "the gate waited for a call", slices.ContainsFunc(run.State.Calls[before:], func(c *state.Call) bool { return c.Ahead == "" }), false)
}
