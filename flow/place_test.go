package flow_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestAnUnusualRepositoryStillGetsABranchOfItsOwn(t *testing.T) {
	for prepare, want := range map[string]string{
		"git branch -m trunk && git branch other":                                          "feat/plan",
		"git branch -m stable && git branch other && git config init.defaultBranch stable": "feat/plan",
		"git branch -m only":       "feat/plan",
		"git branch feat":          "feat-plan",
		"git switch -q -c develop": "develop",
	} {
		t.Run(prepare, func(t *testing.T) {
			p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1"))
			p.Sh(prepare)

			flowtest.Equal(t, "the branch", flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md")).Spec.Branch, want)
		})
	}
}

func TestALinkToAPlanStaysALink(t *testing.T) {
	p := flowtest.New(t, "", "docs/work.md", flowtest.Task("1.1"))
	p.Sh("ln -s docs/work.md PLAN.md && git add PLAN.md && git commit -qm link")

	flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))

	flowtest.Equal(t, "what is uncommitted", p.Git("status", "--short"), "")
	flowtest.Equal(t, "the link", p.Git("show", "HEAD:PLAN.md"), "docs/work.md")
	flowtest.Mentions(t, p.Git("show", "HEAD:docs/work.md"), "- [x] 1.1")
}

func TestALinkAmongASpecsWorkingFilesIsNotWrittenThrough(t *testing.T) {
	p := flowtest.New(t, "", "specs/greet/tasks.md", flowtest.Task("1.1"))
	t.Setenv("SCRATCH", p.Scratch)
	p.Share("notes", "mine\n")
	p.Share("card", "mine\n")
	p.Sh(`cd specs/greet; mkdir cards; ln -s "$SCRATCH/notes" .progress.md; ln -s "$SCRATCH/card" cards/T-1.1.md; git add .; git commit -qm Links`)

	flowtest.EndsAs(t, state.Complete, p.Run("greet"))

	flowtest.Equal(t, "the linked files", p.Sh(`cat "$SCRATCH/notes" "$SCRATCH/card"`), "mine\nmine")
}

func TestAFileCalledSpecsIsNamedBeforeAnythingChanges(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1"), "specs", "mine\n")

	_, err := p.Flow.Resume(t.Context(), "PLAN.md", p.Options)

	if err == nil || !strings.Contains(err.Error(), "rename it") {
		t.Errorf("the error is %v", err)
	}
	flowtest.Equal(t, "the branches", p.Git("branch", "--format=%(refname:short)"), "main")
}

func TestASpecInItsOwnWorktreeGetsTheIncludedFiles(t *testing.T) {
	p := flowtest.New(t, "", ".gitignore", ".env\n")
	p.Write(".env", "MODE=development\n")
	p.Share("tasks.md", flowtest.Task("1.1", "Depends: none", "Verify: `test -f 1.1.txt && test -s .env`"))
	p.Start(control.Start{Goal: "Fix the typo in the mail", Quick: true, Place: control.NewWorktree})

	flowtest.EndsAs(t, state.Complete, p.Begin(flow.Mode{}).End())
}
