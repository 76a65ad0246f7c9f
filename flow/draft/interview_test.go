package draft_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

const interviewer = `interviewer() {
	latch interviewer
	printf 'QUESTION: Which language?\nTopic: Language\nOption: English\nOption: Welsh\nRecommended: Welsh\n\n'
	printf 'APPROACHES: Which way?\nOption: A constant\nOption: A catalogue\n'
}
`

func TestTheInterviewAdaptsAndSurvivesARestart(t *testing.T) {
	p := project(t, interviewer)
	reading := p.Latch("interviewer")
	run := watch(p, featureGoal)
	reading(func() {
		answer(run, "first thought", "b")
		run.Until("exploration that needs no answer ends", func(s *state.State) bool { return s.Topic("tooling").Done })
	})
	run.Until("a follow-up comes", func(s *state.State) bool { return len(s.Questions) == 6 })
	count(t, "explorers so far", len(p.Prompts("explorer", "")), 1)
	run.Stop()
	run.End()

	run = p.Begin(flow.Mode{Linger: true})
	run.Do(control.Command{Verb: control.Answer, ID: run.State.Questions[0].ID, Text: "second thought"})
	answer(run, "c", "d", "e")
	followUp := question(run)
	equal(t, "recommended", followUp.Options[followUp.Recommended].Text, "Welsh")
	answer(run, "Welsh")
	equal(t, "the interviewer's approaches", question(run).Text, "Which way?")
	answer(run, "A catalogue", "mind the dragons")
	run.Pass(research)
	run.Gate(requirements)
	s := run.End()

	equal(t, "transcript", transcript(s), "goal? second thought; goal? b; goal? c; goal? d; goal? e; goal? Welsh; approach? A catalogue; recap? mind the dragons")
	mentions(t, last(p.Prompts("explorer", "")), "mind the dragons")
	notes := p.Read("specs/greet/.progress.md")
	for _, text := range []string{notes, last(p.Prompts("researcher", "")), last(p.Prompts("product-manager", ""))} {
		mentions(t, text, "second thought", "Welsh", "A catalogue", "mind the dragons")
		flowtest.Equal(t, "the replaced answer is there", strings.Contains(text, "first thought"), false)
	}
}

func TestAnotherIntentKeepsTheAnswersAndEnoughEndsTheQuestions(t *testing.T) {
	run := watch(project(t, ""), featureGoal)
	answer(run, "a")
	run.Do(control.Command{Verb: control.SetIntent, Text: "REFACTOR"})
	mentions(t, question(run).Text, "callers")
	answer(run, "b")
	run.Do(control.Command{Verb: control.Enough})
	answer(run, "Start the research")
	run.Gate(research)

	equal(t, "transcript", transcript(run.State), "goal? a; goal? b; recap? Start the research")
	run.Refuses(control.Command{Verb: control.Answer, ID: run.State.Questions[0].ID, Text: "late"}, "answered that already")
}

func TestABugIsReproducedBeforeAndAfter(t *testing.T) {
	p := project(t, "", "show.sh", "test -f 1.1.txt || { echo it crashed; exit 3; }\n")
	p.Share("tasks.md", task("1.1")+task("VF", "[VERIFY] The bug is gone", "Verify: `test -f 1.1.txt`", "Commit: None"))
	run := watch(p, "Fix the crash")
	answer(run, "a", "b", "c", "d", "sh show.sh")
	mentions(t, question(run).Text, "sh show.sh")
	flowtest.Equal(t, "it ran unconfirmed", run.State.Before != nil, false)
	answer(run, "Run it", "whichever", "Start the research")
	run.Pass(research, requirements, design)
	equal(t, "the gate lists", run.Gate(tasks).Briefing.Reproduce, "sh show.sh")
	run.Pass(tasks)

	endsAs(t, state.Complete, run.End())

	before, after, _ := strings.Cut(p.Read("specs/greet/.progress.md"), "## Reality Check (AFTER)")
	mentions(t, before, "## Reality Check (BEFORE)", "it crashed", "Exit code: 3", "Confirmed failing: yes")
	mentions(t, after, "`sh show.sh`", "Confirmed fixed: yes")
	mentions(t, last(p.Prompts("planner", "")), "it crashed")
}

func TestAPlanWithNoClosingTaskCannotLeaveTheBugIn(t *testing.T) {
	p := project(t, "", "show.sh", "test -f 1.1.1.txt\n")
	p.Share("tasks.md", task("1.1"))
	run := watch(p, "Fix the crash")
	answer(run, "a", "b", "c", "d", "sh show.sh", "Run it", "whichever", "Start the research")
	run.Pass(research, requirements, design, tasks)

	s := endsAs(t, state.Complete, run.End())

	equal(t, "the fix's check", s.Card("1.1.1").Check.Command, "sh show.sh")
	mentions(t, p.Read(s.Spec.Dir+"/.progress.md"), "## Reality Check (AFTER)", "Confirmed fixed: yes")
}

func TestAReproductionThatIsNotConfirmedNeverRuns(t *testing.T) {
	for want, refusal := range map[state.QuestionKind]control.Command{
		state.QuestionApproach: {Verb: control.Answer, Text: "No, that is not a command"},
		state.QuestionRecap:    {Verb: control.Enough},
	} {
		run := watch(project(t, ""), "Fix the crash")
		answer(run, "a", "b", "c", "d", "sh show.sh")
		question(run)
		run.Do(refusal)

		flowtest.Equal(t, "the next question", question(run).Kind, want)
		flowtest.Equal(t, "it ran", run.State.Before != nil, false)
	}
}

func TestResearchNamesAPartThatFailedAndSkillsAreMatchedTwice(t *testing.T) {
	skill := func(name, about string) string { return "---\nname: " + name + "\ndescription: " + about + "\n---\n" }
	p := project(t, `
researcher() { exit 1; }
explorer() { printf '## Executive Summary\n\nIt needs gettext catalogues.\n' >"$FLOWGATE_OUTPUT"; }`,
		".claude/skills/spell/SKILL.md", skill("spell", "Mend a typo in a greeting"),
		".agents/skills/i18n/SKILL.md", skill("i18n", "Edit gettext catalogues"))

	s := endsAs(t, state.Complete, quick(p, "Fix a typo in the greeting"))

	count(t, "tries", len(p.Prompts("researcher", "")), 2)
	mentions(t, p.Read("specs/greet/research.md"), "gettext", "practice", "## Sources")
	equal(t, "parts left", p.Sh("find specs -name '.research*'"), "")
	count(t, "skills", len(s.Skills), 2)
	mentions(t, p.Read("specs/greet/.progress.md"), "## Skill Discovery", "spell: matched", "pass: start", "i18n: matched", "pass: post-research")
	mentions(t, last(p.Prompts("explorer", "")), ".claude/skills/spell/SKILL.md")
	mentions(t, last(p.Prompts("product-manager", "")), ".agents/skills/i18n/SKILL.md")
}

func TestAgentsCanReadASkillThatIsNotCommitted(t *testing.T) {
	const skill = ".claude/skills/greet/SKILL.md"
	p := project(t, "")
	p.Write(skill, "---\nname: greet\ndescription: write a warm greeting\n---\n")

	p.Start(control.Start{Goal: "Add a warm greeting"})

	equal(t, "its path", p.State().Skills[0].Path, p.Path(skill))
}

func TestTheNotesSayWhenNoSkillMatches(t *testing.T) {
	p := project(t, "")

	s := watch(p, "Add a greeting").End()

	mentions(t, p.Read(s.Spec.Dir+"/.progress.md"), "## Skill Discovery\n- no match")
}
