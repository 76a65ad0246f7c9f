package lane_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"flowgate/flow/git"
	"flowgate/flow/git/gittest"
	"flowgate/flow/lane"
)

const ref = "refs/flowgate/spec/1"

// A scene is a checkout on the branch feat, and a lane at its tip.
type scene struct {
	t        testing.TB
	checkout *gittest.Repo
	repo     *git.Repo
	opts     lane.Options
	pool     *lane.Pool
	lane     lane.Lane
	agent    *gittest.Repo // acts in the lane
	base     string
}

func project(t testing.TB, files ...string) *gittest.Repo {
	t.Helper()
	r := gittest.New(t, append([]string{"a", "a\n", "b", "b\n", "specs/tasks.md", "open\n", ".gitignore", ".env\nnode_modules/\nbuild/\n"}, files...)...)
	r.Git("switch", "-qc", "feat")
	return r
}

func start(t testing.TB, r *gittest.Repo, inPlace bool) *scene {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	ok(t, err)
	s := &scene{t: t, checkout: r, repo: repo, base: r.Git("rev-parse", "HEAD")}
	s.opts = lane.Options{Dir: lane.DefaultDir(repo, "spec"), Protected: func() []string { return []string{"specs"} }, Branch: "feat", Since: s.base}
	s.pool = lane.NewPool(repo, s.opts)
	if s.use(s.pool.Checkout(), nil); !inPlace {
		s.use(s.pool.Take(lane.ForAgents), nil)
	}
	s.reset(lane.Tree{Base: s.base})
	return s
}

// everywhere runs a test in a lane, and in place.
func everywhere(t *testing.T, test func(t *testing.T, inPlace bool)) {
	t.Run("lane", func(t *testing.T) { test(t, false) })
	t.Run("in place", func(t *testing.T) { test(t, true) })
}

func (s *scene) use(l lane.Lane, err error) {
	s.t.Helper()
	ok(s.t, err)
	s.lane, s.agent = l, gittest.At(s.t, l.Dir())
}

func (s *scene) reset(tree lane.Tree) {
	s.t.Helper()
	ok(s.t, s.lane.Reset(s.t.Context(), tree))
}

// build has an agent run script, and saves its work.
func (s *scene) build(script string) string {
	s.t.Helper()
	s.agent.Sh(script)
	return s.save().Commit
}

func (s *scene) save() lane.Saved {
	s.t.Helper()
	saved, err := s.lane.Save(s.t.Context(), s.base, ref)
	ok(s.t, err)
	return saved
}

func (s *scene) changed(from, to string) string {
	s.t.Helper()
	return s.checkout.Sh("git -c core.quotePath=false diff --no-renames --name-status " + from + " " + to + ` | tr '\t' ' ' | paste -sd, -`)
}

// isAt asserts that HEAD is base, and that the files that git doesn't ignore are work's.
func (s *scene) isAt(base, work string) {
	s.t.Helper()
	same(s.t, "HEAD", s.agent.Git("rev-parse", "HEAD"), base)
	same(s.t, "differences", s.agent.Sh(`export GIT_INDEX_FILE="$HOME/index"; git read-tree `+work+`; git add -A; git diff --cached --name-only `+work), "")
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// Whatever else each of these does, it leaves "new" in the file a.
var mishaps = map[string]string{
	"commits":       "git commit -qam Mine; git commit -q --allow-empty -m More",
	"new branch":    "git switch -qc mine; git commit -qam Mine",
	"main":          "git switch -q main; git commit -qam Mine; git branch -qD feat; git tag v9",
	"stash":         "git stash -q; git stash pop -q; git stash clear",
	"settings":      "git config user.name Bot; git remote add origin nowhere",
	"clean-up":      "git commit -qam Mine; git reflog expire --expire=now --all; git gc -q --prune=now",
	"rebase":        "git commit -qam Mine; ! git rebase -q --exec false HEAD~",
	"hidden change": "git update-index --assume-unchanged a",
	"stale lock":    "touch .git/index.lock",
	"broken index":  "echo junk >.git/index",
	"empty folder":  "mkdir -p junk/inner",
}

func TestWhateverAnAgentDoesWithGitOnlyItsFilesComeOut(t *testing.T) {
	r := project(t)
	r.Sh("echo mine >b; git stash -q")
	const users = "git for-each-ref refs/heads refs/tags refs/stash; git stash list; cat .git/config; git status --short; git worktree list"
	before := r.Sh(users)
	s := start(t, r, false)
	for name, mishap := range mishaps {
		s.build("echo new >a; " + mishap)
		same(t, name+": saved", s.changed(s.base, ref), "M a")

		s.agent.Sh("echo >stray")
		s.reset(lane.Tree{Base: s.base})
		s.isAt(s.base, s.base)
		same(t, name+": the lane", s.agent.Sh("git branch --show-current; git remote; git stash list; git status --short; git config user.name; ls"), "feat\nTest\nREADME.md\na\nb\nspecs")
		same(t, name+": the user's repository", r.Sh(users), before)
	}
}

func TestWorkThatNoLongerRestsOnItsBaseIsVoid(t *testing.T) {
	r := project(t)
	r.Commit("Second", "c", "c\n")
	s := start(t, r, false)
	for _, script := range []string{
		"git reset -q --hard HEAD~", "git switch -q main", "git commit -q --amend -m Other", "git checkout -q --orphan mine",
		"rm -rf .git", "rm -rf .git; git init -q", `rm -rf ../*; mkdir "$PWD"`,
	} {
		s.agent.Sh("echo new >new; " + script)
		if _, err := s.lane.Save(t.Context(), s.base, ref); !errors.Is(err, lane.ErrVoid) {
			t.Errorf("after %q the error is %v", script, err)
		}
		s.reset(lane.Tree{Base: s.base})
		s.isAt(s.base, s.base)
	}
}

func TestOurGitRunsNothingThatAnAgentConfigured(t *testing.T) {
	r := withSubmodule(t)
	s := start(t, r, false)
	s.build(`printf '#!/bin/sh\ntouch "$HOME/escaped"; cat\n' >"$HOME/trap"; chmod +x "$HOME/trap"
		for dir in . deps/lib; do (
			cd $dir; echo '* filter=x diff=x' >.gitattributes; echo new >>README.md
			for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.command core.pager gpg.program; do git config $key "$HOME/trap"; done
			mkdir -p .git/hooks; for hook in post-index-change reference-transaction post-checkout; do cp "$HOME/trap" .git/hooks/$hook; done
		) done`)
	s.reset(lane.Tree{Base: s.base})
	s.agent.Sh(`test ! -e "$HOME/escaped"`)
}

func TestResetSeesThroughChangedIgnoreRules(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		s := start(t, project(t), inPlace)
		s.agent.Sh(`mkdir node_modules sub; echo >node_modules/dep; echo junk >.gitignore; echo >junk
			echo more >sub/.gitignore; echo >sub/more; rm b; mkdir b; echo >b/x`)
		s.reset(lane.Tree{Base: s.base})
		s.isAt(s.base, s.base)
		same(t, "ignored", s.agent.Git("status", "--short", "--ignored"), map[bool]string{true: "!! node_modules/"}[inPlace])
	})
}

func TestSaveKeepsEveryKindOfChange(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		s := start(t, project(t, "dir/c", "c\n", "d/e", "e\n"), inPlace)
		work := s.build(`chmod +x a; rm b; mkdir b build; echo >b/in; rm -r dir; ln -s d dir; echo >'-[*] 文'; echo >build/x; git add -f build/x
			git init -q one; echo >one/f; git init -q two; echo >two/f; git -C two add f; git -C two commit -qm F; git add two`)
		same(t, "saved", s.changed(s.base, work), "A -[*] 文,M a,D b,A b/in,A build/x,A dir,D dir/c,A one/f,A two/f")
		s.agent.Sh("rm -rf one/.git two/.git")
		s.reset(lane.Tree{Base: s.base})
		s.isAt(s.base, s.base)
		s.reset(lane.Tree{Base: s.base, Work: work})
		s.isAt(s.base, work)
	})
}

func TestAnAgentsTicksAreDroppedAndItsIgnoredFilesNamed(t *testing.T) {
	s := start(t, project(t), false)
	s.agent.Sh("echo ticked >specs/tasks.md; echo >specs/new; echo new >a; mkdir build; echo >build/lib; git add -A; git commit -qm Done")
	saved := s.save()
	same(t, "saved", s.changed(s.base, saved.Commit), "M a")
	same(t, "parent and branch", s.checkout.Git("rev-parse", saved.Commit+"^", "feat"), s.base+"\n"+s.base)
	same(t, "ignored", saved.Ignored, []string{"build"})

	s.reset(lane.Tree{Base: s.base, Work: saved.Commit, Keep: lane.KeepIgnored})
	same(t, "kept for the same builder", s.agent.Has("build/lib"), true)
	s.reset(lane.Tree{Base: s.base, Work: saved.Commit})
	same(t, "kept for anyone else", s.agent.Has("build"), false)
}

func TestTheDocumentsSurviveTheAgent(t *testing.T) {
	s := start(t, project(t), false)
	overlay := []lane.File{{Path: "PLAN.md", Data: []byte("plan\n")}, {Path: "specs/tasks.md", Data: []byte("newer\n")}, {Path: "build/doc", Data: []byte("doc\n")}}
	for _, script := range []string{"true", "git clean -qfdx", "echo weak >PLAN.md; git add -Af; git commit -qm All", "rm -r specs; ln -s .. specs"} {
		s.reset(lane.Tree{Base: s.base, Overlay: overlay})
		same(t, script+": saved", s.changed(s.base, s.build(script)), "")
		s.reset(lane.Tree{Base: s.base, Overlay: overlay})
		same(t, script+": documents", s.agent.Sh("cat PLAN.md specs/tasks.md build/doc"), "plan\nnewer\ndoc")
	}
	s.reset(lane.Tree{Base: s.base})
	s.isAt(s.base, s.base)
	same(t, "an ignored overlay stays", s.agent.Has("build/doc"), false)
}

func TestAReplayKeepsAllButTheConflict(t *testing.T) {
	const long = "1\n2\n3\n4\n5\n6\n7\n8\n"
	s := start(t, project(t, "long", long, "moved", "m"+long, "gone", "x\n"), false)
	work := s.build(`echo mine >a; echo mine >gone; sed -i.bak s/1/one/ long; echo 9 >>moved; rm long.bak; echo >new; echo mine >both`)
	s.checkout.Sh("git rm -q gone; git mv moved renamed")
	tip := s.checkout.Commit("Theirs", "a", "theirs\n", "long", strings.Replace(long, "8", "eight", 1), "both", "theirs\n")

	tree, conflicts, err := s.pool.Replay(t.Context(), lane.Replay{Base: s.base, Work: work, Onto: tip, Files: []lane.File{{Path: "specs/tasks.md", Data: []byte("ticked\n")}}})
	ok(t, err)
	same(t, "conflicts", conflicts, []string{"a", "both", "gone"})
	same(t, "replayed", s.changed(tip, tree), "M long,A new,M renamed,M specs/tasks.md")
	same(t, "merged", s.checkout.Git("show", tree+":long"), "one\n2\n3\n4\n5\n6\n7\neight")
	same(t, "the checkout", s.checkout.Git("status", "--short"), "")
}

func TestInPlaceLosesNothing(t *testing.T) {
	r := project(t)
	r.Write(".env", "KEY=secret\n", "build/out", "out\n", "specs/tasks.md", "edited\n", "specs/new", "new\n")
	s := start(t, r, true)
	work := s.build("echo >.gitignore; echo new >a; git switch -qc mine; git add specs build; git commit -qam All; git add -N .env")
	same(t, "saved", s.changed(s.base, work), "M .gitignore,M a")
	same(t, "branch", r.Sh("git branch --show-current; git rev-parse feat"), "feat\n"+s.base)

	r.Write("notes", "unsaved\n")
	s.reset(lane.Tree{Base: s.base})
	same(t, "files", r.Sh("cat a .env build/out specs/*; ls notes || true"), "a\nKEY=secret\nout\nnew\nedited")
	same(t, "rescued", r.Sh("git grep -h unsaved $(git for-each-ref --format='%(refname)' "+lane.RescuedRefs+")"), "unsaved")
}

func TestInPlaceKeepsTheStashAndBranchThatABuilderDrops(t *testing.T) {
	r := project(t)
	r.Sh("git branch merged; git switch -qc idea; echo in-branch >a; git commit -qam Idea; git switch -q feat")
	r.Sh("echo older-stash >a; git stash -q; echo newer-stash >a; git stash -q")
	s := start(t, r, true)

	s.build("git stash clear; git branch -qD idea merged")

	rescued := r.Sh("git for-each-ref --format='%(refname)' " + lane.RescuedRefs + " | while read ref; do git show $ref:a; done | sort")
	same(t, "rescued", rescued, "in-branch\nnewer-stash\nolder-stash")
}

func TestInPlaceKeepsWhatTheUserDidAfterACrash(t *testing.T) {
	for _, commits := range []bool{false, true} {
		r := project(t)
		s := start(t, r, true)
		if commits {
			r.Commit("Mine", "mine", "committed\n")
		}
		r.Write("notes", "unsaved\n")
		tip, pool := r.Git("rev-parse", "HEAD"), lane.NewPool(s.repo, s.opts)

		if left, err := pool.Adopt(t.Context(), r.Dir, lane.Tree{Base: s.base, Work: s.base}); err == nil {
			_, err = left.Save(t.Context(), s.base, "refs/flowgate/interrupted")
			ok(t, err)
		}
		ok(t, pool.Checkout().Reset(t.Context(), lane.Tree{Base: tip}))

		same(t, "the branch", r.Git("rev-parse", "feat"), tip)
		same(t, "rescued", r.Sh("git grep -h unsaved $(git for-each-ref --format='%(refname)' "+lane.RescuedRefs+")"), "unsaved")
	}
}
