package git_test

import "testing"

func TestLandingWorksHoweverTheBranchIsStored(t *testing.T) {
	for name, script := range map[string]string{
		"packed":            "git pack-refs --all",
		"loose over packed": "git update-ref refs/heads/feat $TO; git pack-refs --all; git update-ref refs/heads/feat main",
	} {
		t.Run(name, func(t *testing.T) {
			r, repo, l := landing(t, "echo new >a")
			r.Sh("TO=" + l.To + "; " + script)
			tip, err := repo.Tip(t.Context(), "feat")
			ok(t, err)
			same(t, "tip", tip, l.From)
			same(t, "checked out at", repo.CheckedOutAt(t.Context(), "feat"), r.Dir)
			ok(t, repo.Advance(t.Context(), l))
			same(t, "checkout", r.Sh("git status --short; git rev-parse HEAD"), l.To)
		})
	}
}

func TestOnlyABranchIsTakenForOne(t *testing.T) {
	r, repo, _ := landing(t, "echo new >a")
	r.Git("tag", "v1")
	for _, name := range []string{"../tags/v1", "./feat", "feat/", "v1"} {
		same(t, name, repo.HasBranch(t.Context(), name), false)
	}
}

func TestALandingMaySpanSeveralCommits(t *testing.T) {
	r, repo, l := landing(t, "echo one >a; git commit -qam One; echo two >b")
	r.Write("a", "mine\n")
	says(t, repo.Advance(t.Context(), l), "in the way")
	r.Git("restore", "a")
	ok(t, repo.Advance(t.Context(), l))
	same(t, "checkout", r.Sh("git status --short; cat a b"), "one\ntwo")
}
