package draft_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

var smallPlan = "# Tasks\n\n## Findings\n\nThe file is missing.\n\n## Acceptance Criteria\n\n- AC-1.1: the greeting is spelt right\n\n" +
	"## Quality Commands\n\n| Type | Command |\n|---|---|\n| Test | `test -d .` |\n\n## Phase 1: Make the change\n\n" +
	strings.TrimSpace(task("1.1")) + "\n  - _Requirements: AC-1.1_\n"

func smallProject(t *testing.T, script string, files ...string) *flowtest.Project {
	t.Helper()
	p := project(t, script, files...)
	p.Share("tasks.md", smallPlan)
	return p
}

// roles lists the role of each call, in order.
func roles(s *state.State) string {
	var all []string
	for _, call := range s.Calls {
		all = append(all, call.Role)
	}
	return strings.Join(all, " ")
}

func TestASmallJobsCriteriaReachItsGateItsCardAndItsSignOff(t *testing.T) {
	p := smallProject(t, "")
	run := watch(p, trivialGoal)
	answer(run, "Everywhere")
	equal(t, "the default", question(run).Options[question(run).Recommended].Text, "Write the plan")
	answer(run, "Write the plan")

	briefing := run.Gate(tasks).Briefing
	equal(t, "coverage", briefing.Coverage[0].ID+" "+strings.Join(briefing.Coverage[0].Tasks, ","), "AC-1.1 1.1")
	equal(t, "quality commands", strings.Join(briefing.Quality, ","), "test -d .")
	run.Pass(tasks)
	s := endsAs(t, state.Complete, run.End())

	count(t, "gates", len(s.Documents), 1)
	equal(t, "documents", p.Git("ls-tree", "--name-only", "HEAD", "specs/greet/"), "specs/greet/tasks.md")
	mentions(t, last(p.Prompts("planner", "")), "planner of a small job")
	mentions(t, last(p.Prompts("builder", "1.1")), "the greeting is spelt right")
	mentions(t, last(p.Prompts("reviewer", "")), "the greeting is spelt right")
}

func TestQuickModeMakesOnlyATrivialGoalSmall(t *testing.T) {
	for _, test := range []struct {
		start control.Start
		gates int
	}{
		{control.Start{Goal: trivialGoal}, 1},
		{control.Start{Goal: trivialGoal, Size: control.Full}, 4},
		{control.Start{Goal: "Fix the crash"}, 4},
		{control.Start{Goal: featureGoal}, 4},
		{control.Start{Goal: featureGoal, Size: control.Small}, 1},
	} {
		p := project(t, "")
		test.start.Quick = true
		p.Start(test.start)
		count(t, test.start.Goal+" "+string(test.start.Size), len(p.State().Documents), test.gates)
	}
}

func TestTheInterviewerEstimatesTheSizeAndAnAdditionKeepsTheOffer(t *testing.T) {
	p := smallProject(t, `interviewer() { echo '**SIZE:** small - one line in greet.go'; }`)
	run := watch(p, featureGoal)
	answer(run, "a", "b", "c", "d", "e", "whichever")
	offer := question(run)
	equal(t, "the first option", offer.Options[0].Text, "Start the research")
	equal(t, "the recommendation", offer.Options[offer.Recommended].Text, "Write the plan")
	mentions(t, offer.Text, "one line in greet.go")

	answer(run, "mind the dragons", "Write the plan")

	run.Gate(tasks)
	mentions(t, last(p.Prompts("planner", "")), "mind the dragons")
	count(t, "researchers", len(p.Prompts("researcher", "")), 0)
}

func TestASmallJobMadeFullGetsEveryGateAndKeepsItsComments(t *testing.T) {
	p := smallProject(t, "")
	p.Start(control.Start{Goal: trivialGoal, Name: "greet", Size: control.Small})
	run := p.Begin(flow.Mode{Linger: true})
	answer(run, "Everywhere", "Write the plan")
	run.Gate(tasks)
	run.Do(control.Command{Verb: control.Comment, Text: "this needs a migration"})
	run.Refuses(control.Command{Verb: control.MakeFull, Hash: "0000000"}, "has changed since you read it")

	run.Do(control.Command{Verb: control.MakeFull})

	p.Share("tasks.md", task("1.1")+task("1.2", "Depends: 1.1"))
	run.Pass(research, requirements, design)
	count(t, "tasks", run.Gate(tasks).Briefing.Open, 2)
	mentions(t, last(p.Prompts("planner", "")), "written for a small job", "this needs a migration", "specs/greet/design.md")
	run.Refuses(control.Command{Verb: control.MakeFull}, "not a small job")
	run.Pass(tasks)
	endsAs(t, state.Complete, run.End())
}

func TestAHandWrittenDocumentKeepsATrivialGoalFull(t *testing.T) {
	p := project(t, "")
	run := watch(p, trivialGoal)
	p.Write("specs/greet/research.md", "# Research\n\nMine.\n")
	run.Until("the edit is taken in", func(s *state.State) bool { return s.Document(research).Latest() != nil })

	run.Do(control.Command{Verb: control.Enough})
	answer(run, "")

	mentions(t, run.Gate(research).Latest().Text, "Mine.")
}

func TestAnAnswerTakenFromTheGoalCanBeReplaced(t *testing.T) {
	p := smallProject(t, "")
	run := watch(p, "Fix the typo in mail.txt")
	equal(t, "the first question put to a person", string(question(run).Kind), string(state.QuestionRecap))

	run.Do(control.Command{Verb: control.Answer, ID: run.State.Questions[0].ID, Text: "in the footer too"})
	answer(run, "Write the plan")

	run.Gate(tasks)
	mentions(t, last(p.Prompts("planner", "")), "in the footer too")
}

func TestASmallBugTakesFourCallsAndIsReproducedBeforeAndAfter(t *testing.T) {
	p := smallProject(t, "", "show.sh", "test -f 1.1.txt || { echo it crashed; exit 3; }\n")
	run := watch(p, "`sh show.sh` crashes instead of greeting")
	equal(t, "the first question", question(run).Topic, "When it began")
	answer(run, "Don't know", "Don't know", "Run it", "whichever")
	answer(run, question(run).Options[question(run).Recommended].Text)
	equal(t, "the gate lists", run.Gate(tasks).Briefing.Reproduce, "sh show.sh")
	run.Pass(tasks)

	s := endsAs(t, state.Complete, run.End())

	equal(t, "calls", roles(s), "interviewer planner builder reviewer")
	mentions(t, last(p.Prompts("planner", "")), "it crashed", "latest subjects are `Start`.")
	mentions(t, p.Read("specs/greet/.progress.md"), "Confirmed failing: yes", "Confirmed fixed: yes")
}

func TestATypoTakesThreeCallsAndOneCommit(t *testing.T) {
	p := smallProject(t, "")
	p.Start(control.Start{Goal: trivialGoal, Name: "greet", Quick: true})

	s := endsAs(t, state.Complete, p.Begin(flow.Mode{}).End())

	equal(t, "calls", roles(s), "planner builder reviewer")
	equal(t, "commits", p.Git("log", "--format=%s", "main..HEAD"), "feat: task 1.1")
	mentions(t, p.Git("show", "HEAD:specs/greet/tasks.md"), "[x] 1.1")
}

func TestASmallBugWithOneObviousApproachIsNotOfferedOthers(t *testing.T) {
	run := watch(smallProject(t, `interviewer() { echo 'SIZE: small - one line'; }`), "Fix the crash")
	answer(run, "Log in", "It greets", "Don't know", "Don't know", "Don't know")
	equal(t, "the next question", string(question(run).Kind), string(state.QuestionRecap))
}
