package land_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestCommitlintsScopesAreLearntAndTheDocumentsAreCommitted(t *testing.T) {
	flowtest.Needs(t, "husky", "commitlint")
	p := flowtest.New(t, "", ".husky/pre-commit", "true\n", ".husky/commit-msg", `echo >>"$HOME/lints"; commitlint --edit "$1"`+"\n",
		".commitlintrc.json", `{"rules": {"type-empty": [2, "never"], "subject-case": [2, "never", ["sentence-case"]],
			"scope-empty": [2, "never"], "scope-enum": [2, "always", ["api", "web"]]}}`)
	p.Sh("husky")
	p.Share("tasks.md", "- [ ] 1 Add the page\n  - **Files**: 1.txt\n  - **Verify**: `test -f 1.txt`\n")
	p.Start(control.Start{Goal: "Greet people", Name: "greet", Size: control.Full, Quick: true})
	s := endsAs(t, state.Complete, p.Begin(flow.Mode{Yes: true}).End())
	equal(t, "documents", p.Git("ls-tree", "--name-only", "HEAD:specs/greet"), "design.md\nrequirements.md\nresearch.md\ntasks.md")
	all := subjects(p, planBranch)
	mentions(t, all, "docs(api): record the research", "; feat(api): add the page")
	equal(t, "notices", notices(s), "[]")
	// The first commit is refused, probed three times and made. Each later one is accepted at once.
	flowtest.Equal(t, "runs of commitlint", strings.Count(p.Sh(`cat "$HOME/lints"; echo end`), "\n"), 5+strings.Count(all, ";"))
}

func TestASubjectThatNoWordingSavesStopsOnlyItsTaskAndCostsNoBuilder(t *testing.T) {
	p := planned(t, "", task("1", "Depends: none", "Commit: `Add one`")+task("2", "Depends: none", "Commit: `@ada adds two`"))
	p.Write(".git/hooks/commit-msg", "#!/bin/sh\ngrep -q '^@' \"$1\" || { echo 'begin with your handle'; exit 1; }\n")
	s := endsAs(t, state.Waiting, p.Run(planFile))
	mentions(t, s.Card("1").Blocker, "commit-msg hook", "Commit line", "begin with your handle")
	equal(t, "landed", subjects(p, planBranch), "@ada adds two")

	p.Sh("rm .git/hooks/commit-msg")
	endsAs(t, state.Complete, p.Run(planFile))
	flowtest.Equal(t, "builders", len(p.Prompts("builder", "1")), 1)
}

func TestAPlansSubjectIsRewordedOnlyIfTheHookRefusesIt(t *testing.T) {
	p := planned(t, "", task("1", "Commit: `feat(cart): add one`")+task("2", "Commit: `fix(web): mend two`"))
	p.Write(".git/hooks/commit-msg", "#!/bin/sh\ngrep -qE '^(feat|fix|revert)(\\(web\\))?: ' \"$1\"\n")
	s := endsAs(t, state.Complete, p.Run(planFile))
	mentions(t, notices(s), "feat(cart): add one")
	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Undo, Card: "2"}); err != nil {
		t.Fatal(err)
	}
	equal(t, "subjects", subjects(p, planBranch), `feat: add one; fix(web): mend two; revert: undo mend two`)
}

func TestDocumentsThatAHookRefusedBeforeSetupAreCommittedWithThePlan(t *testing.T) {
	p := flowtest.New(t, "", ".gitignore", "tools\n", ".flowgate.toml", "setup = 'touch tools'\n")
	// The first commit is still with the hook when the plan is approved.
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\nuntil [ -e '"+p.Scratch+"/approved' ]; do sleep 0.05; done\ntest -f tools\n")
	p.Share("tasks.md", task("1"))
	p.Start(control.Start{Goal: "Greet people", Name: "greet", Size: control.Full, Quick: true})
	run := p.Begin(flow.Mode{Yes: true})
	run.Until("the plan is approved", func(s *state.State) bool { return s.Phase() == state.PhaseRun })
	p.Share("approved", "")
	mentions(t, notices(endsAs(t, state.Complete, run.End())), "wait for a later commit")
	equal(t, "documents", p.Git("ls-tree", "--name-only", "HEAD:specs/greet"), "design.md\nrequirements.md\nresearch.md\ntasks.md")
}
