package lane_test

import (
	"path/filepath"
	"reflect"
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
	s.opts = lane.Options{Dir: lane.DefaultDir(repo, "spec"), Protected: []string{"specs"}, InPlace: inPlace, Branch: "feat"}
	s.pool = lane.NewPool(repo, s.opts)
	s.use(s.pool.Take(t.Context()))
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
	work, err := s.lane.Save(s.t.Context(), s.base, ref)
	ok(s.t, err)
	return work
}

func (s *scene) changed(from, to string) string {
	s.t.Helper()
	return s.checkout.Sh("git -c core.quotePath=false diff --no-renames --name-status " + from + " " + to + ` | tr '\t' ' ' | paste -sd, -`)
}

// isAt asserts that HEAD is base, and that the index and the files are work's.
func (s *scene) isAt(base, work string) {
	s.t.Helper()
	same(s.t, "HEAD", s.agent.Git("rev-parse", "HEAD"), base)
	same(s.t, "differences", s.agent.Sh("git diff --cached --name-only "+work+"; git diff --name-only; git ls-files -o --exclude-standard"), "")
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
	"orphan":        "git checkout -q --orphan mine",
	"rebase":        "git commit -qam Mine; ! git rebase -q --exec false HEAD~",
	"hidden change": "git update-index --assume-unchanged a",
	"no .git":       "rm .git",
	"no record":     "rm .git; git -C \"$CHECKOUT\" worktree prune",
	"own .git":      "rm .git; git init -q",
	"stale lock":    `touch "$(git rev-parse --git-dir)/index.lock"`,
	"broken index":  `echo junk >"$(git rev-parse --git-dir)/index"`,
	"empty folder":  "mkdir -p junk/inner",
}

func TestSaveAndResetRecoverFromAnything(t *testing.T) {
	r := project(t)
	t.Setenv("CHECKOUT", r.Dir)
	s := start(t, r, false)
	s.agent.Write("node_modules/dep", "kept")
	for name, mishap := range mishaps {
		t.Log(name)
		work := s.build("echo new >a; " + mishap)
		same(t, name+": saved", s.changed(s.base, ref), "M a")
		same(t, name+": junk", s.agent.Has("junk"), false)
		s.isAt(s.base, work)

		s.agent.Sh("git branch -qD mine || true; echo newer >a; echo >stray; " + mishap)
		s.reset(lane.Tree{Base: s.base})
		s.isAt(s.base, s.base)
		same(t, name+": files", s.agent.Sh("git branch -qD mine || true; git branch --show-current; cat a node_modules/dep"), "a\nkept")
		inLane, err := git.Open(t.Context(), s.lane.Dir())
		ok(t, err)
		ok(t, inLane.Ready(t.Context()))
	}
	same(t, "the checkout", r.Sh("git status --short; git rev-parse HEAD"), s.base)
}

func TestResetSeesThroughChangedIgnoreRules(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		s := start(t, project(t), inPlace)
		s.agent.Sh(`mkdir node_modules sub; echo >node_modules/dep; echo junk >.gitignore; echo >junk
			echo more >sub/.gitignore; echo >sub/more; git init -q nested; echo >nested/f; rm b; mkdir b; echo >b/x`)
		s.reset(lane.Tree{Base: s.base})
		s.isAt(s.base, s.base)
		same(t, "ignored", s.agent.Git("status", "--short", "--ignored"), "!! node_modules/")
	})
}

func TestSaveKeepsEveryKindOfChange(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		s := start(t, project(t, "dir/c", "c\n", "d/e", "e\n"), inPlace)
		work := s.build(`chmod +x a; rm b; mkdir b build; echo >b/in; rm -r dir; ln -s d dir; echo >'-[*] 文'; echo >build/x; git add -f build/x
			git init -q one; echo >one/f; git init -q two; echo >two/f; git -C two add f; git -C two commit -qm F; git add two`)
		same(t, "saved", s.changed(s.base, work), "A -[*] 文,M a,D b,A b/in,A build/x,A dir,D dir/c,A one/f,A two/f")
		s.isAt(s.base, work)
		s.reset(lane.Tree{Base: s.base})
		s.isAt(s.base, s.base)
		s.reset(lane.Tree{Base: s.base, Work: work})
		s.isAt(s.base, work)
	})
}

func TestA1_TicksAndCommitsByTheAgentLandNothing(t *testing.T) {
	s := start(t, project(t), false)
	s.checkout.Write(".git/hooks/reference-transaction", "#!/bin/sh\ntest -z \"$SAVING\"")
	s.agent.Sh("echo ticked >specs/tasks.md; echo >specs/new; echo new >a; git add -A; git commit -qm Done; git config commit.gpgsign true")
	t.Setenv("SAVING", "1")
	work := s.build("true")
	same(t, "saved", s.changed(s.base, work), "M a")
	same(t, "parent and branch", s.checkout.Git("rev-parse", work+"^", "feat"), s.base+"\n"+s.base)
	s.isAt(s.base, work)
}

func TestA1_CommitsOnTheRunsBranchOrTheDefaultAreTakenBack(t *testing.T) {
	s := start(t, project(t), false)
	s.checkout.Git("switch", "-q", "--detach")
	for _, branch := range []string{"feat", "main"} {
		s.reset(lane.Tree{Base: s.base})
		work := s.build("git switch -q " + branch + "; echo new >a; git commit -qam Done; git commit -q --allow-empty -m More")
		same(t, "saved", s.changed(s.base, work), "M a")
		same(t, branch, s.checkout.Git("rev-parse", branch), s.base)
	}
}

func TestA5_TheDocumentsSurviveTheAgent(t *testing.T) {
	s := start(t, project(t), false)
	overlay := []lane.File{{Path: "PLAN.md", Data: []byte("plan\n")}, {Path: "specs/tasks.md", Data: []byte("newer\n")}, {Path: "build/doc", Data: []byte("doc\n")}}
	for _, script := range []string{"true", "git clean -qfdx", "echo weak >PLAN.md; git add -Af; git commit -qm All", "rm -r specs; ln -s .. specs"} {
		s.reset(lane.Tree{Base: s.base, Overlay: overlay})
		same(t, script+": saved", s.changed(s.base, s.build(script)), "")
		same(t, script+": documents", s.agent.Sh("cat PLAN.md specs/tasks.md build/doc"), "plan\nnewer\ndoc")
	}
	s.reset(lane.Tree{Base: s.base})
	s.isAt(s.base, s.base)
	same(t, "an ignored overlay stays", s.agent.Has("build/doc"), false)
}

func TestB3_RebaseKeepsAllButTheConflict(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		s := start(t, project(t, "long", "1\n2\n3\n4\n5\n", "gone", "x\n"), inPlace)
		work := s.build(`echo mine >a; echo mine >gone; printf 'one\n2\n3\n4\n5\n' >long; echo >new; echo mine >both`)
		s.reset(lane.Tree{Base: s.base})
		s.checkout.Git("rm", "-q", "gone")
		tip := s.checkout.Commit("Theirs", "a", "theirs\n", "long", "1\n2\n3\n4\nfive\n", "both", "theirs\n")

		commit, conflicts, err := s.lane.Rebase(t.Context(), s.base, work, tip, ref)
		ok(t, err)
		same(t, "conflicts", conflicts, []string{"a", "both", "gone"})
		same(t, "replayed", s.changed(tip, ref), "M long,A new")
		same(t, "merged", s.agent.Read("long"), "one\n2\n3\n4\nfive\n")
		s.isAt(tip, commit)
	})
}

func TestRevertLeavesThePlanAndLaterWork(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		s := start(t, project(t), inPlace)
		task := s.checkout.Commit("Task", "a", "new\n", "c", "c\n", "specs/tasks.md", "one\n")
		tip := s.checkout.Commit("Later", "b", "later\n", "specs/tasks.md", "two\n")
		s.reset(lane.Tree{Base: tip})
		s.agent.Sh("touch -t 200101010000 a")
		commit, conflicts, err := s.lane.Revert(t.Context(), task, tip, ref)
		ok(t, err)
		same(t, "conflicts", conflicts, nil)
		same(t, "reverted", s.changed(tip, commit), "M a,D c")
		s.isAt(tip, commit)
	})
}

func TestSubmodulesComeFromTheCheckout(t *testing.T) {
	r, library := project(t), gittest.New(t, "lib", "v1\n")
	r.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.Dir, "deps/lib")
	r.Commit("Add a library")
	r.Sh("rm -rf '" + library.Dir + "'")
	config := r.Read(".git/config")
	s := start(t, r, false)
	same(t, "library", s.agent.Read("deps/lib/lib"), "v1\n")

	for _, script := range []string{"echo edit >deps/lib/lib; echo >deps/lib/new", "echo edit >deps/lib/lib; git -C deps/lib commit -qam Mine; git commit -qam Bump"} {
		same(t, "saved", s.changed(s.base, s.build(script)), "")
		same(t, "library", s.agent.Sh("cat deps/lib/[ln]*"), "v1")
	}
	sub := gittest.At(t, filepath.Join(r.Dir, "deps/lib"))
	sub.Commit("Two", "lib", "v2\n")
	s.reset(lane.Tree{Base: r.Commit("Bump")})
	same(t, "library", s.agent.Read("deps/lib/lib"), "v2\n")
	ok(t, s.pool.Close(t.Context(), nil))
	same(t, "settings", r.Read(".git/config"), config)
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

	made, err := s.lane.Commit(t.Context(), lane.Commit{Parent: s.base, Work: work, Message: "Task", Files: []lane.File{{Path: "specs/tasks.md", Data: []byte("ticked\n")}}})
	ok(t, err)
	ok(t, s.repo.Advance(t.Context(), git.Landing{Branch: "feat", From: s.base, To: made.SHA}))
	same(t, "landed", s.changed(s.base, "feat"), "M .gitignore,M a,M specs/tasks.md")
	same(t, "the plan on disk", r.Read("specs/tasks.md"), "edited\n")
}
