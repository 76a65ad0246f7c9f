package forge_test

import (
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func (f followed) pushed(path string) string { return f.origin.Git("show", "feat/plan:"+path) }

func TestAConflictIsResolvedInALaneAndProvenAgain(t *testing.T) {
	f := newFollowed(t, fixer+`builder() {
		case $FLOWGATE_TASK,$N in
		,1) echo TASK_COMPLETE ;;
		,2) echo 1.1 >1.1.txt; echo TASK_COMPLETE ;;
		,3) printf '1.1\ntheirs\n' >1.1.txt; echo smuggled >README.md; echo TASK_COMPLETE ;;
		*) build ;;
		esac
	}
	evaluator() { if [ -n "$FLOWGATE_TASK" ] || grep -q theirs 1.1.txt; then echo VERIFICATION_PASS; else printf 'H1: FAIL - theirs is gone\nVERIFICATION_FAIL\n'; fi; }`)
	f.origin.Git("config", "receive.denyNonFastForwards", "true")
	f.Commit("Learn", "specs/.experience/L001.md", "ours\n")
	f.open()
	f.Write(".git/hooks/commit-msg", "#!/bin/sh\nprintf '\\nHooked: yes\\n' >>\"$1\"\n")
	base := f.origin.Push("main", "Theirs", "1.1.txt", "theirs\n", "other.txt", "other\n", "specs/.experience/L001.md", "published\n")
	s := f.ends(state.FollowGreen)

	tries := f.Prompts("builder", "")
	f.counts("builders", len(tries), 3)
	holds(t, tries[1], "conflict markers remain in 1.1.txt")
	holds(t, tries[2], "theirs is gone")
	holds(t, f.pushed("1.1.txt")+f.pushed("other.txt")+f.pushed("README.md")+f.pushed("specs/.experience/L001.md"), "1.1\ntheirsother# Scratchpublished")
	holds(t, f.Git("log", "-1", "--merges", "--format=%P %B"), base, "Merge branch 'main' into feat/plan", "Hooked: yes")
	if merge := f.Git("log", "-1", "--merges", "--format=%H"); s.FinalProof.Commit != merge || f.Git("status", "--porcelain") != "" {
		t.Errorf("the final proof was of %s, not of the merge %s; the checkout has %q", s.FinalProof.Commit, merge, f.Git("status", "--porcelain"))
	}
}

func TestAMergeThatFailsItsChecksIsNotPushed(t *testing.T) {
	f := newFollowed(t, fixer+`builder() { case $FLOWGATE_TASK in 1.[12]) build ;; '') echo broken >1.2.txt; echo TASK_COMPLETE ;; *) echo 'QUESTION: Which is right?' ;; esac; }`,
		flowtest.Task("1.2", "Verify: `grep -qx 1.2 1.2.txt`"))
	f.open()
	before := f.origin.Git("rev-parse", "feat/plan")
	f.origin.Push("main", "Theirs", "1.2.txt", "theirs\n")
	if s := f.begin(control.Command{}).End(); s.Outcome() != state.Waiting || !s.FinalProof.Red() || f.origin.Git("rev-parse", "feat/plan") != before {
		t.Errorf("it is %s, with the final proof %+v", s.Outcome(), s.FinalProof)
	}
}

func TestAConflictThatNoBuilderMayOrCanResolveLeavesTheBranchAlone(t *testing.T) {
	f := newFollowed(t, `builder() { if [ -n "$FLOWGATE_TASK" ]; then build; else echo 'QUESTION: Which greeting is right?'; fi; }`)
	f.open()
	before := f.Git("rev-parse", "HEAD")
	f.origin.Push("main", "Theirs", "1.1.txt", "theirs\n")
	f.ends(state.FollowWaits, "main was not merged", "1.1.txt", "Which greeting is right?")
	f.origin.Push("main", "Replan", "PLAN.md", strings.Replace(f.origin.Git("show", "main:PLAN.md"), "Write 1.1", "Write it", 1))
	f.ends(state.FollowWaits, "both changed PLAN.md")
	if f.Git("rev-parse", "HEAD") != before || f.Git("status", "--porcelain") != "" {
		t.Error("the branch or the checkout has changed")
	}
}

func TestCommitsFromEitherSideAreProvenAndKept(t *testing.T) {
	f := newFollowed(t, fixer)
	f.origin.Git("config", "receive.denyNonFastForwards", "true")
	f.open()
	suggested := f.origin.Push("feat/plan", "Apply a suggestion", "a.txt", "a")
	if s := f.ends(state.FollowGreen); s.FinalProof.Commit != suggested || f.Git("rev-parse", "HEAD") != suggested {
		t.Errorf("the final proof was of %s", s.FinalProof.Commit)
	}
	f.origin.Push("feat/plan", "Another", "b.txt", "b")
	f.Commit("Mine", "c.txt", "c")
	f.ends(state.FollowGreen)
	holds(t, f.pushed("a.txt")+f.pushed("b.txt")+f.pushed("c.txt"), "abc")
}

func TestARewrittenBranchIsNeitherMergedNorForced(t *testing.T) {
	f := newFollowed(t, fixer)
	f.open()
	before := f.origin.Git("rev-parse", "feat/plan")
	f.Git("commit", "--quiet", "--amend", "--date=2001-01-01T00:00:00", "--no-edit")
	f.ends(state.FollowWaits, "never force-pushes")
	if f.origin.Git("rev-parse", "feat/plan") != before || f.Git("log", "--merges") != "" {
		t.Error("it was pushed or merged")
	}

	// Once a person has taken GitHub's side, following works again.
	f.Git("reset", "--quiet", "--hard", "origin/feat/plan")
	f.ends(state.FollowGreen)
}

func TestAForkIsFollowedOnTheUpstreamsPullRequest(t *testing.T) {
	f := newFollowed(t, `builder() { [ -n "$FLOWGATE_TASK" ] || { echo both >1.1.txt; echo TASK_COMPLETE; return; }; build; }`)
	upstream := f.github.Repo("big/app", f.Repo, "upstream")
	upstream.SetWriters()
	upstream.Git("branch", "--delete", "--force", "feat/plan")
	upstream.Push("main", "Theirs", "1.1.txt", "theirs\n")
	f.ends(state.FollowGreen)
	if len(upstream.Pulls) != 1 || f.pushed("1.1.txt") != "both" || upstream.Git("branch", "--list", "feat/plan") != "" {
		t.Errorf("%d pull requests", len(upstream.Pulls))
	}
}

func TestEveryKindOfConflictReachesTheBuilderWithBothSidesAtHand(t *testing.T) {
	f := newFollowed(t, `builder() {
		[ -z "$FLOWGATE_TASK" ] || { build; return; }
		git checkout HEAD^2 -- logo.bin && git rm -qf README.md && printf '#!/bin/sh\nours\ntheirs\n' >'run it.sh' && echo TASK_COMPLETE
	}`)
	f.Git("rm", "--quiet", "README.md")
	f.Commit("Mine", "logo.bin", "\x00ours", "run it.sh", "#!/bin/sh\nours\n")
	f.open()
	f.origin.Push("main", "Theirs", "README.md", "edited\n", "logo.bin", "\x00theirs", "run it.sh", "#!/bin/sh\ntheirs\n", "new.txt", "theirs\n")

	f.Write("new.txt", "not yet committed\n")
	if f.ends(state.FollowWaits, "new.txt"); f.Read("new.txt") != "not yet committed\n" {
		t.Fatal("the merge overwrote a file of the user's")
	}
	f.Sh("rm new.txt")
	f.ends(state.FollowGreen)
	holds(t, f.Prompts("builder", "")[0], "README.md", "logo.bin", "run it.sh")
	holds(t, f.pushed("logo.bin")+f.pushed("run it.sh"), "\x00theirs#!/bin/sh\nours\ntheirs")
	files := f.origin.Git("ls-tree", "--format=%(objectmode) %(path)", "feat/plan")
	holds(t, files, "100755 run it.sh", "new.txt")
	lacks(t, files, "README.md")
}

func TestARunInPlaceIsMergedToo(t *testing.T) {
	f := newFollowed(t, `builder() { [ -n "$FLOWGATE_TASK" ] || { echo both >1.1.txt; echo TASK_COMPLETE; return; }; build; }`)
	f.Options.InPlace = true
	f.Run(f.Name)
	f.Write(".git/hooks/pre-commit", "#!/bin/sh\ngrep -q both 1.1.txt\n")
	f.origin.Push("main", "Theirs", "1.1.txt", "theirs\n")
	f.ends(state.FollowGreen)
	if f.Read("1.1.txt") != "both\n" || f.Git("status", "--porcelain") != "" || f.Git("log", "--merges", "--format=%s") != "Merge branch 'main' into feat/plan" {
		t.Errorf("the checkout has %q after:\n%s", f.Git("status", "--porcelain"), f.Git("log", "--graph", "--oneline"))
	}
}
