package land_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/report"
	"flowgate/state"
)

// overwriting is a plan whose second task breaks the check of its first.
var overwriting = task("1.1", "Files: app", "Verify: `grep -qx one app`") + task("1.2", "Files: app", "Verify: `grep -qx two app`")

const overwriter = `builder() {
	case $FLOWGATE_TASK in 1.1) echo one >app ;; 1.2) echo two >app ;; *) printf 'one\ntwo\n' >app ;; esac; echo TASK_COMPLETE
}
`

func caveats(s *state.State) string { return fmt.Sprint(report.Caveats(s)) }

func TestACheckThatALaterTaskBrokeGetsAFix(t *testing.T) {
	p := planned(t, overwriter, overwriting)

	s := endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "the file", p.Git("show", "HEAD:app"), "one\ntwo")
	equal(t, "the proven commit", s.FinalProof.Commit, p.Git("rev-parse", "HEAD"))
	mentions(t, report.Build(s).Markdown(), "2 of 2 commands green")
}

func TestOnlyAReviewersReasonExcusesAnOutdatedCheck(t *testing.T) {
	for line, excused := range map[string]bool{
		"SUPERSEDED: 1.1 - task 1.2 replaces the word":        true,
		"**SUPERSEDED** task 1.1: task 1.2 replaces the word": true,
		"SUPERSEDED: 1.1": false,
		"SUPERSEDED: 1.2 - another task, whose check is green": false,
	} {
		t.Run(line, func(t *testing.T) {
			p := planned(t, overwriter+"reviewer() { echo '"+line+"'; echo REVIEW_PASS; }", overwriting)

			s := endsAs(t, state.Complete, p.Run(planFile))

			flowtest.Equal(t, "a fix was made", len(s.Cards) > 2, !excused)
			flowtest.Equal(t, "the report shows the excuse", strings.Contains(report.Build(s).Markdown(), "replaces the word"), excused)
		})
	}
}

func TestTwoChecksThatCannotBothPassNeverEndAsComplete(t *testing.T) {
	p := planned(t, `builder() { if grep -sq one app; then echo two; else echo one; fi >app.new; mv app.new app; echo TASK_COMPLETE; }`, overwriting)

	s := endsAs(t, state.ReviewLeft, p.Run(planFile))

	mentions(t, caveats(s), "is red in the final proof")
	flowtest.Equal(t, "the calls after another run", len(p.Run(planFile).Calls), len(s.Calls))
}

func TestTheProjectsOwnTestsCountWithNoSetting(t *testing.T) {
	p := planned(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then echo bad; else echo good; fi >core; build; }`,
		task("1.1", "Files: 1.1.txt, core"), "Makefile", "test:\n\tgrep -q good core\n", "core", "good\n")

	s := endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "the fix's check", s.Card("1.1.1").Check.Command, "make test")
	equal(t, "core", p.Git("show", "HEAD:core"), "good")
}

func TestAQualityCommandCountsFromItsFirstGreen(t *testing.T) {
	const suite = "grep -q pass suite"
	p := planned(t, `builder() { if [ $FLOWGATE_TASK = 1.2 ]; then echo fail; else echo pass; fi >suite; build; }
		reviewer() { echo 'SUPERSEDED: 1.1 - no longer wanted'; echo REVIEW_PASS; }`,
		task("1.1", "Files: 1.1.txt, suite", "Verify: `"+suite+"`")+task("1.2", "Files: 1.2.txt, suite"),
		".flowgate.toml", "quality = ['"+suite+"', 'nosuchlinter .', 'false']\n")

	s := endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "the suite", p.Git("show", "HEAD:suite"), "pass")
	mentions(t, caveats(s), "`nosuchlinter .` never ran", "`false` is red")
}

func TestOutputOfAnOldSetupProvesNothingAtTheEnd(t *testing.T) {
	p := planned(t, `builder() { echo sum >api; echo TASK_COMPLETE; }`,
		task("1.1", "Files: api", "Verify: `grep -qx sum api`")+"- [ ] V1 [VERIFY] It works\n  - **Verify**: `grep -qx add dist/api`\n",
		".gitignore", "dist\n", "api", "add\n", ".flowgate.toml", "setup = 'mkdir -p dist; cp api dist/api'\nmax_fix_tasks = 0\n")

	mentions(t, needs(endsAs(t, state.Waiting, p.Run(planFile))), "is blocked: red check")
}

func TestTheBuildCommandRunsBeforeEachCheckAndItsOutputNeverLands(t *testing.T) {
	p := planned(t, `builder() { test -f dist/api && echo sum >api && echo TASK_COMPLETE; }`, task("1.1", "Files: api", "Verify: `grep -qx sum dist/api`"),
		"api", "add\n", ".flowgate.toml", "build = 'mkdir -p dist; cp api dist/api'\n")

	s := endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "the proof", string(s.Card("1.1").Proof), string(state.ProofChecked))
	equal(t, "committed output", p.Git("ls-files", "dist"), "")
}

func TestAFindingAboutTheSpecIsNamedBesideAPass(t *testing.T) {
	p := planned(t, `reviewer() { printf 'SPEC FINDING: Help needs no flags\n\nREVIEW_PASS\n'; }`, task("1.1"))

	s := endsAs(t, state.Complete, p.Run(planFile))

	mentions(t, caveats(s), "Help needs no flags")
}

func TestARevertedTaskWaitsForAPersonWheneverItIsReverted(t *testing.T) {
	for name, script := range map[string]string{
		"with git revert": "git revert --no-edit HEAD",
		"by hand":         "git rm -q 1.1.txt; git commit -qm 'Not wanted'",
	} {
		t.Run(name+", during the run", func(t *testing.T) {
			p := planned(t, "", task("1.1")+task("1.2"))
			during := p.Latch("1.2")
			run := begin(t, p, false)
			during(func() { p.Sh(script) })

			mentions(t, needs(endsAs(t, state.Waiting, run.End())), "task 1.1 is blocked")
			mentions(t, p.Read(planFile), "- [ ] 1.1", "- [x] 1.2")
		})
		t.Run(name+", after it", func(t *testing.T) {
			p := planned(t, "", task("1.1"))
			p.Run(planFile)
			p.Sh(script)

			s, err := p.Flow.Inspect(t.Context(), p.Name)
			if err != nil {
				t.Fatal(err)
			}
			endsAs(t, state.Waiting, s)
			overview, err := p.Flow.Overview(t.Context())
			flowtest.Equal(t, "listed as finished", err != nil || overview.Specs[0].Finished, false)
			endsAs(t, state.Waiting, p.Run(planFile))
		})
	}
}

func TestAPersonsCommitIsProvenBeforeTheRunEnds(t *testing.T) {
	p := planned(t, `reviewer() { latch reviewer; echo REVIEW_PASS; }
		builder() { echo right >1.1.txt; echo TASK_COMPLETE; }`, task("1.1", "Verify: `grep -q right 1.1.txt`"))
	during := p.Latch("reviewer")
	run := begin(t, p, false)
	during(func() {
		run.Until("the first proof ends", func(s *state.State) bool { return s.FinalProof != nil && !s.Proving() })
		p.Commit("Mine", "1.1.txt", "wrong\n")
	})

	endsAs(t, state.Complete, run.End())

	equal(t, "the file", p.Git("show", "HEAD:1.1.txt"), "right")
}

func TestAnUntickedTaskIsBuiltAgain(t *testing.T) {
	for name, edit := range map[string]*strings.Replacer{
		"as it was":     strings.NewReplacer("[x] 1.1", "[ ] 1.1"),
		"and rewritten": strings.NewReplacer("[x] 1.1", "[ ] 1.1", "the file is there", "the file is in capitals"),
	} {
		t.Run(name, func(t *testing.T) {
			p := planned(t, "", task("1.1")+task("1.2"))
			p.Run(planFile)
			p.Write(planFile, edit.Replace(p.Read(planFile)))

			endsAs(t, state.Complete, p.Run(planFile))

			equal(t, "the builds", fmt.Sprint(len(p.Prompts("builder", "1.1")), len(p.Prompts("builder", "1.2"))), "2 1")
		})
	}
}

func TestStashingTicksThatAreNeverCommittedReopensNothing(t *testing.T) {
	p := planned(t, "", task("1.1")+task("1.2"))
	p.Options.NoCommitSpec = true
	p.Run(planFile)
	p.Git("stash", "-q")

	endsAs(t, state.Complete, p.Run(planFile))

	flowtest.Equal(t, "the builds", len(p.Prompts("builder", "1.1")), 1)
}

func TestAChangedPlanIsNeverAnsweredFromAnOldRun(t *testing.T) {
	for name, script := range map[string]string{
		"merged and deleted": "git merge -q " + planBranch + "; git branch -qd " + planBranch,
		"merged":             "git merge -q " + planBranch,
		"squashed":           "git merge -q --squash " + planBranch + "; git commit -qm All",
		"not merged":         "true",
	} {
		t.Run(name, func(t *testing.T) {
			p := planned(t, "", task("1.1"))
			p.Run(planFile)
			p.Sh("git switch -q main; " + script)
			p.Commit("Plan more", planFile, p.Read(planFile)+task("1.2"))

			endsAs(t, state.Complete, p.Run(planFile))

			equal(t, "the files", p.Git("ls-files", "*.txt"), "1.1.txt\n1.2.txt")
		})
	}
}

func TestAPlanThatChangedOnAnotherBranchIsRefusedWhileItsRunIsOpen(t *testing.T) {
	p := planned(t, `builder() { echo 'QUESTION: Which one?'; }`, task("1.1"))
	endsAs(t, state.Waiting, p.Run(planFile))
	p.Git("switch", "-q", "main")
	p.Commit("Plan more", planFile, p.Read(planFile)+task("1.2"))

	_, err := p.Flow.Resume(t.Context(), planFile, control.Options{Flags: p.Options.Flags})

	mentions(t, fmt.Sprint(err), "git switch "+planBranch)
}

func TestInTheFinalProofNoCheckPassesOnWhatAnotherLeft(t *testing.T) {
	// The second check is green while lib is committed. Task 1.3 then leaves it to the first check to make.
	p := planned(t, `builder() {
		case $FLOWGATE_TASK in 1.2) touch lib ;; 1.3) git rm -q lib; echo lib >.gitignore ;; 1.2.*) : >.gitignore; touch lib ;; esac; build
	}`, task("1.1", "Verify: `touch lib && test -f 1.1.txt`")+task("1.2", "Verify: `sh wait.sh`")+task("1.3"),
		"wait.sh", "for try in 1 2 3 4 5; do test -f lib && exit; sleep 0.05; done; exit 1")

	endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "what is committed", p.Git("ls-files", "lib"), "lib")
}

func TestADeletedBranchsTasksAreBuiltAgainThoughTheirTicksStayOnDisk(t *testing.T) {
	for script, builds := range map[string]int{"true": 2, "git merge -q --squash " + planBranch + "; git commit -qm All": 1} {
		p := planned(t, "", task("1.1"))
		p.Options.NoCommitSpec = true
		p.Run(planFile)
		p.Sh("git switch -q main; " + script + "; git branch -qD " + planBranch)

		endsAs(t, state.Complete, p.Run(planFile))

		flowtest.Equal(t, "the builds", len(p.Prompts("builder", "1.1")), builds)
		equal(t, "the files", p.Git("ls-files", "*.txt"), "1.1.txt")
	}
}
