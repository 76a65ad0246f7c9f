package git_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"flowgate/flow/git"
	"flowgate/flow/git/gittest"
)

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	ok(t, err)
	return repo
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

func TestOpensFromASubfolderOrALinkedWorktree(t *testing.T) {
	r := gittest.New(t, "a b/文.txt", "x")
	linked := filepath.Join(filepath.Dir(r.Dir), "链 接")
	t.Setenv("GIT_DIR", t.TempDir())
	repo := open(t, r.Path("a b"))
	same(t, "repo", *repo, git.Repo{Root: r.Dir, GitDir: r.Path(".git"), CommonDir: r.Path(".git")})

	ok(t, repo.AddWorktree(t.Context(), linked, "feat/登录"))
	other := open(t, linked+"/a b")
	same(t, "linked", []string{other.Root, other.CommonDir}, []string{linked, repo.CommonDir})
	same(t, "checked out at", repo.CheckedOutAt(t.Context(), "feat/登录"), linked)
	same(t, "a folder of branches is checked out at", repo.CheckedOutAt(t.Context(), "feat"), "")
	ok(t, other.Ready(t.Context()))

	if _, err := git.Open(t.Context(), t.TempDir()); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestReadyNamesTheRemedy(t *testing.T) {
	const diverge = "git switch -qc side; echo 1 >f; git add f; git commit -qm 1; git switch -q main; echo 2 >f; git add f; git commit -qm 2; "
	for remedy, script := range map[string]string{
		"git commit --allow-empty":       "git switch -q --orphan new",
		"git config --global user.email": "git config --global --unset user.email",
		"git rebase --abort":             diverge + "! git rebase side",
		"git merge --abort":              diverge + "! git merge side",
		"git bisect reset":               "git bisect start",
	} {
		t.Run(remedy, func(t *testing.T) {
			r := gittest.New(t)
			r.Sh(script)
			says(t, open(t, r.Dir).Ready(t.Context()), remedy)
		})
	}
}

func TestSwitchingFromADetachedHeadKeepsChanges(t *testing.T) {
	r, ctx := gittest.New(t), t.Context()
	r.Sh("git switch -q --detach; echo mine >README.md; mkdir new; echo >new/f; echo >staged; git add staged")
	repo := open(t, r.Dir)
	for _, want := range []string{"", "feat/x"} {
		branch, err := repo.Branch(ctx)
		ok(t, err)
		same(t, "branch", branch, want)
		changes, err := repo.Uncommitted(ctx)
		ok(t, err)
		same(t, "uncommitted", changes, []string{"README.md", "new/", "staged"})
		ok(t, repo.Switch(ctx, "feat/x"))
	}
	for _, name := range []string{"", "-f", "a b", "@{-1}", "HEAD", "a..b"} {
		says(t, repo.Switch(ctx, name), "not a valid branch name")
	}
	same(t, "user", repo.UserName(ctx), "Test")
}

func TestExcludeAddsEachPatternOnce(t *testing.T) {
	r := gittest.New(t)
	r.Write(".git/info/exclude", "old\r\nlast")
	repo := open(t, r.Dir)
	ok(t, repo.Exclude("old", "cards/"))
	ok(t, repo.Exclude("cards/", "last"))
	same(t, "exclude", r.Read(".git/info/exclude"), "old\r\nlast\ncards/\n")
	same(t, "ignored", []bool{repo.Ignored(t.Context(), "specs/cards/1.md"), repo.Ignored(t.Context(), ":plan")}, []bool{true, false})
}

func TestTrailersAndFilesAreReadFromHistory(t *testing.T) {
	r, ctx := gittest.New(t), t.Context()
	first := r.Commit("One\n\nTask: 1.1\nTask: 1.2", "d/[a]*.md", "text\n", "empty", "")
	r.Commit("Two, with Task: 9 in its subject")
	last := r.Commit("Three\n\nOther: x\nTask: 2")
	repo := open(t, r.Dir)

	trailers, err := repo.Trailers(ctx, "main", "Task")
	ok(t, err)
	same(t, "trailers", trailers, []git.Trailer{{Commit: first, Parent: r.Git("rev-parse", first+"^"), Values: []string{"1.1", "1.2"}}, {Commit: last, Parent: r.Git("rev-parse", last+"^"), Values: []string{"2"}}})
	for path, want := range map[string]string{"d/[a]*.md": "text\n true", "empty": " true", "d": " false", "d/*": " false"} {
		data, found, err := repo.Show(ctx, last, path)
		ok(t, err)
		same(t, path, fmt.Sprint(string(data), " ", found), want)
	}
	_, _, err = repo.Show(ctx, "nonsense", "empty")
	says(t, err, "nonsense")
}

func TestChangesIsBoundedAndDeafToSettings(t *testing.T) {
	r := gittest.New(t, "gone", "1\n2\n")
	from := r.Git("rev-parse", "HEAD")
	r.Sh("rm gone; git config color.ui always; git config diff.noprefix true; git config diff.external false")
	to := r.Commit("More", "README.md", "new\n", "bin", "\x00", "specs/plan", "x\n", "文\t件", strings.Repeat("line\n", 100_000))
	diff, err := open(t, r.Dir).Changes(t.Context(), from, to, 1000, "specs")
	ok(t, err)
	same(t, "files", fmt.Sprint(diff.Files), "[{README.md M} {bin A} {gone D} {文\t件 A}]")
	same(t, "lines", []int{diff.Added, diff.Removed}, []int{100_001, 3})
	if !diff.Cut || len(diff.Patch) > 1000 || !strings.HasPrefix(diff.Patch, "diff --git a/README.md b/README.md\n") || !strings.HasSuffix(diff.Patch, "+line\n") {
		t.Errorf("cut = %v, patch:\n%s", diff.Cut, diff.Patch)
	}
	diff, err = open(t, r.Dir).Changes(t.Context(), to, to, 1000)
	ok(t, err)
	same(t, "no change", diff, git.Diff{})
}

func TestPushNeverForcesNorTouchesTheDefaultBranch(t *testing.T) {
	r, ctx := gittest.New(t), t.Context()
	repo := open(t, r.Dir)
	r.Sh("git switch -qc feat/x")
	says(t, repo.Push(ctx, "feat/x"), "git remote add")
	r.Sh(`git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main:trunk
		git remote set-head origin trunk; git branch -q -u origin/trunk; git config push.default upstream`)
	r.Write(".git/hooks/pre-push", "#!/bin/sh\ntouch ../hooked")
	for _, branch := range []string{"trunk", "main", "master"} {
		says(t, repo.Push(ctx, branch), "default branch")
	}
	pushed := r.Commit("Work")
	ok(t, repo.Push(ctx, "feat/x"))
	same(t, "upstream", r.Git("rev-parse", "--abbrev-ref", "@{u}"), "origin/feat/x")
	same(t, "the hook ran", r.Has("../hooked"), true)
	r.Sh("git commit -q --amend --allow-empty -m Rewritten")
	says(t, repo.Push(ctx, "feat/x"), "rejected")
	same(t, "remote", r.Git("-C", "../remote", "rev-parse", "feat/x", "trunk"), pushed+"\n"+r.Git("rev-parse", "main"))
}

func TestDeleteRefsTakesOnlyItsOwnFolder(t *testing.T) {
	r := gittest.New(t)
	r.Sh("for ref in a/1 a/2 ab/1; do git update-ref refs/flowgate/$ref HEAD; done")
	repo := open(t, r.Dir)
	ok(t, repo.DeleteRefs(t.Context(), "refs/flowgate/a"))
	says(t, repo.DeleteRefs(t.Context(), ""), "won't delete")
	same(t, "refs", r.Git("for-each-ref", "--format=%(refname)"), "refs/flowgate/ab/1\nrefs/heads/main")
}

func TestSavedWorkIsFlushedToDisk(t *testing.T) {
	r := gittest.New(t)
	repo, trace := open(t, r.Dir), filepath.Join(t.TempDir(), "trace")
	if r.Sh("git help --config | grep -cx core.fsyncMethod || true") == "0" {
		t.Skip("this git is older than 2.36")
	}
	t.Setenv("GIT_TRACE2_EVENT", trace)

	_, err := repo.Store(t.Context(), "HEAD^{tree}", "HEAD", "refs/flowgate/test")

	ok(t, err)
	same(t, "commands that flushed", r.Sh("grep -Ec 'hardware-flush|writeout-only' "+trace), "2")
}
