package git_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"flowgate/flow/git"
	"flowgate/flow/git/gittest"
)

// landing leaves the checkout on feat, and returns a landing of what script does.
func landing(t *testing.T, script string) (*gittest.Repo, *git.Repo, git.Landing) {
	t.Helper()
	r := gittest.New(t, "a", "a\n", "b", "b\n", "dir/c", "c\n", "specs/plan", "open\n", "specs/old", "old\n", ".gitignore", "*.env\n")
	to := r.Sh("git switch -q --detach; " + script + "; git add -Af; git commit -qm Work; git rev-parse HEAD; git switch -qc feat main")
	return r, open(t, r.Dir), git.Landing{Branch: "feat", From: r.Git("rev-parse", "HEAD"), To: to}
}

// everything is all of the user's that a refused landing must leave as it was.
func everything(r *gittest.Repo) string {
	return r.Sh("git for-each-ref; cat .git/HEAD; git ls-files -s; find . -name .git -prune -o -type f -exec cksum {} +")
}

func TestLandingLeavesTheUsersChangesAlone(t *testing.T) {
	r, repo, l := landing(t, "echo landed >a; rm -r dir; echo file >dir; rm README.md; mkdir README.md; echo >README.md/x")
	r.Sh("git config merge.autostash true; echo staged >b; git add b; echo unstaged >b; echo >new; echo key >my.env; touch -t 200101010000 a")
	ok(t, repo.Advance(t.Context(), l))
	ok(t, repo.Advance(t.Context(), l))
	same(t, "HEAD", r.Git("rev-parse", "HEAD"), l.To)
	same(t, "status", r.Git("status", "--short", "--ignored"), "MM b\n?? new\n!! my.env")
	same(t, "files", r.Sh("cat a dir b; git show :b"), "landed\nfile\nunstaged\nstaged")
}

func TestLandingWaitsForWhatIsInTheWay(t *testing.T) {
	for name, c := range map[string]struct{ work, user, path string }{
		"unstaged":           {"echo new >a", "echo mine >a", "a"},
		"staged":             {"rm a", "echo mine >a; git add a", "a"},
		"deleted":            {"echo new >a", "rm a", "a"},
		"untracked":          {"echo new >n", "echo mine >n", "n"},
		"staged, then gone":  {"echo new >n", "echo mine >n; git add n; rm n", "n"},
		"ignored":            {"echo new >x.env", "echo mine >x.env", "x.env"},
		"ignored, as folder": {"mkdir x.env; echo >x.env/f", "echo mine >x.env", "x.env"},
		"ignored, in folder": {"rm -r dir; echo >dir", "echo mine >dir/x.env", "dir/x.env"},
	} {
		t.Run(name, func(t *testing.T) {
			r, repo, l := landing(t, "echo ticked >specs/plan; echo more >b; "+c.work)
			l.Own = []string{"specs"}
			r.Sh(c.user)
			before := everything(r)
			same[error](t, "error", repo.Advance(t.Context(), l), &git.InTheWay{Paths: []string{c.path}})
			same(t, "checkout", everything(r), before)
			same(t, "a lock is left", r.Has(".git/index.lock"), false)
		})
	}
}

func TestLandingWaitsForABusyCheckout(t *testing.T) {
	for reason, script := range map[string]string{
		"index.lock":  "touch .git/index.lock",
		"rebase":      "! git rebase -q --exec false --root",
		"merge":       "git switch -qc side; git commit -q --allow-empty -m Side; git switch -q feat; git merge -q --no-ff --no-commit side",
		"cannot lock": "touch .git/refs/heads/feat.lock",
	} {
		t.Run(reason, func(t *testing.T) {
			r, repo, l := landing(t, "echo new >a")
			r.Sh(script)
			before := everything(r)
			err := repo.Advance(t.Context(), l)
			says(t, err, reason)
			_, waits := errors.AsType[*git.InTheWay](err)
			same(t, "waits", waits, true)
			same(t, "checkout", everything(r), before)
			same(t, "index.lock", r.Has(".git/index.lock"), reason == "index.lock")
		})
	}
}

func TestOwnFilesNeverBlockAndKeepTheirBytes(t *testing.T) {
	r, repo, l := landing(t, "echo new >a; echo ticked >specs/plan; echo plan >PLAN.md; echo doc >specs/new; rm specs/old")
	l.Own = []string{"./PLAN.md", "specs/"}
	r.Write("PLAN.md", "untracked\n", "specs/plan", "edited\n", "specs/old", "kept\n")
	ok(t, repo.Advance(t.Context(), l))
	same(t, "files", r.Sh("cat a PLAN.md specs/*"), "new\nuntracked\nkept\nedited")
	same(t, "index", r.Git("write-tree"), r.Git("rev-parse", l.To+"^{tree}"))
}

func TestTheUsersCommitIsKept(t *testing.T) {
	r, repo, l := landing(t, "echo new >a")
	mine := r.Commit("Mine", "b", "mine\n")
	same(t, "error", repo.Advance(t.Context(), l), git.ErrMoved)
	l.From = mine
	says(t, repo.Advance(t.Context(), l), "doesn't build on")
	same(t, "tip", r.Git("rev-parse", "feat"), mine)
}

func TestLandingFollowsTheBranchNotTheCheckout(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"nowhere":   {"true", "a"},
		"elsewhere": {"git worktree add -q ../other feat", "a\nnew"},
	} {
		t.Run(name, func(t *testing.T) {
			r, repo, l := landing(t, "echo new >a")
			r.Sh("git switch -q main; " + c.script)
			ok(t, repo.Advance(t.Context(), l))
			same(t, "branches", r.Git("rev-parse", "main", "feat"), l.From+"\n"+l.To)
			same(t, "files", r.Sh("cat a; cat ../other/a || true"), c.want)
		})
	}
}

// meanwhile runs script just before the landing's git command of that name.
func meanwhile(t *testing.T, r *gittest.Repo, command, script string) {
	t.Helper()
	program, err := exec.LookPath("git")
	ok(t, err)
	r.Write("../bin/git", "#!/bin/sh\nGIT='"+program+"'\ncase \"$*\" in *"+command+"*) "+script+";; esac\nexec \"$GIT\" \"$@\"\n")
	t.Setenv("PATH", r.Path("../bin")+":"+os.Getenv("PATH"))
}

func TestASwitchAtTheLastMomentMovesNoOtherBranch(t *testing.T) {
	r, repo, l := landing(t, "echo new >a")
	meanwhile(t, r, "update-ref", `"$GIT" symbolic-ref HEAD refs/heads/main`)
	ok(t, repo.Advance(t.Context(), l))
	same(t, "branches", r.Git("rev-parse", "main", "feat"), l.From+"\n"+l.To)
	same(t, "checkout", r.Sh("git status --short; cat a"), "a")
}

func TestLandingFinishesThoughCancelled(t *testing.T) {
	r, repo, l := landing(t, "echo new >a")
	pipe := r.Path("../pipe")
	ok(t, syscall.Mkfifo(pipe, 0o600))
	meanwhile(t, r, "read-tree", "cat ../pipe")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		f, _ := os.OpenFile(pipe, os.O_WRONLY, 0) // returns once the landing is halfway
		cancel()
		os.Remove(pipe)
		f.Close()
	}()
	ok(t, repo.Advance(ctx, l))
	same(t, "checkout", r.Sh("git status --short; git rev-parse HEAD"), l.To)
}
