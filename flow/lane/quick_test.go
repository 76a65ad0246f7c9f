package lane_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/lane"
)

// commands lists the git commands that do starts.
func commands(t *testing.T, do func()) []string {
	t.Helper()
	trace := filepath.Join(t.TempDir(), "trace")
	ok(t, os.WriteFile(trace, nil, 0o600))
	t.Setenv("GIT_TRACE", trace)
	do()
	t.Setenv("GIT_TRACE", "0")
	text, err := os.ReadFile(trace)
	ok(t, err)
	var names []string
	for line := range strings.Lines(string(text)) {
		if _, args, found := strings.Cut(line, "built-in: git "); found {
			names = append(names, strings.Fields(args)[0])
		}
	}
	return names
}

var ticked = []lane.File{{Path: "specs/tasks.md", Data: []byte("done\n")}}

func TestWithoutHooksACommitNeedsNoScanAndTakesNothingThatACheckLeft(t *testing.T) {
	s := start(t, project(t), false)
	work := s.build("echo new >a")
	s.agent.Sh("echo check >a; rm b; echo >coverage; chmod +x specs/tasks.md")
	var made lane.Committed
	ran := commands(t, func() {
		var err error
		made, err = s.lane.Commit(t.Context(), lane.Commit{Parent: s.base, Work: work, Files: ticked, Message: "# Task \n\n\nKey: 1"})
		ok(t, err)
	})
	same(t, "scanned", slices.Contains(ran, "status") || slices.Contains(ran, "commit"), false)
	same(t, "beyond the work", s.changed(work, made.SHA), "M specs/tasks.md")
	same(t, "the plan", s.checkout.Sh("git ls-tree "+made.SHA+" specs/tasks.md | cut -c-6; git show "+made.SHA+":specs/tasks.md"), "100644\ndone")
	same(t, "parent and message", s.checkout.Git("log", "-1", "--format=%P%n%B", made.SHA), s.base+"\n# Task \n\n\nKey: 1\n")
	s.reset(lane.Tree{Base: made.SHA})
	s.isAt(made.SHA, made.SHA)
}

func TestAFileIsCommittedAsGitAddWouldHaveIt(t *testing.T) {
	r := project(t, "specs/x/y.md", "open\n", "specs/x.md", "open\n", "run", "#!/bin/sh\n", "dos", "open\r\n", "loud", "OPEN\n")
	r.Sh("ln -s a link; git config filter.loud.clean 'tr a-z A-Z'")
	r.Commit("More")
	r.Git("config", "core.autocrlf", "input")
	r.Commit("Filter", ".gitattributes", "loud filter=loud\n")
	s := start(t, r, false)
	work := s.build("echo new >b")
	for _, path := range []string{"specs/x/y.md", "specs/x.md", "specs/new.md", "new/plan.md", "run", "link", "dos", "loud"} {
		text := "done\n"
		if path == "dos" {
			text = "done\r\n"
		}
		s.reset(lane.Tree{Base: s.base, Work: work})
		s.agent.Sh("test ! -L " + path + " || rm " + path)
		s.agent.Write(path, text)
		want := s.agent.Sh("git add " + path + "; git write-tree")

		s.reset(lane.Tree{Base: s.base, Work: work})
		made, err := s.lane.Commit(t.Context(), lane.Commit{Parent: s.base, Work: work, Files: []lane.File{{Path: path, Data: []byte(text)}}, Message: "Task"})
		ok(t, err)
		same(t, path, r.Git("rev-parse", made.SHA+"^{tree}"), want)
	}
}

func TestAChangeOfTheSameSizeInANewLaneIsSeen(t *testing.T) {
	s := start(t, project(t), false)
	same(t, "saved", s.changed(s.base, s.build("echo z >a")), "M a")
}

func TestB2_HooksThatComeDuringTheRunAreHonoured(t *testing.T) {
	for name, c := range map[string]struct{ hook, setting string }{
		"a file":    {".git/hooks/commit-msg", "true"},
		"a setting": {"build/commit-msg", `git config core.hooksPath "$PWD/build"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, project(t), false)
			_, err := s.commit(s.build("echo first >a"))
			ok(t, err)

			work := s.build("echo second >a")
			s.agent.Sh("echo >coverage")
			s.checkout.Write(c.hook, "#!/bin/sh\ntest ! -e coverage && echo Seen >>\"$1\"")
			s.checkout.Sh(c.setting)
			made, err := s.commit(work)
			ok(t, err)
			same(t, "parent and message", s.checkout.Git("log", "-1", "--format=%P%n%B", made.SHA), s.base+"\nTask\nSeen\n")
		})
	}
}

func TestARestSparesOnlyTheNextResetItsScan(t *testing.T) {
	s := start(t, project(t), false)
	plan := func(text string) lane.Tree {
		return lane.Tree{Base: s.base, Overlay: []lane.File{{Path: "PLAN.md", Data: []byte(text)}}}
	}
	s.reset(plan("open"))
	s.agent.Sh("echo check >a; echo >coverage")
	ok(t, s.lane.Rest(t.Context(), s.base))
	same(t, "git commands", commands(t, func() { s.reset(plan("ticked")) }), nil)
	same(t, "files", s.agent.Sh("git status --short; cat PLAN.md"), "?? PLAN.md\nticked")

	s.agent.Sh("echo >coverage")
	s.reset(plan("ticked"))
	same(t, "what a later check left", s.agent.Has("coverage"), false)
}

func TestARestedLaneIsStillMovedAndMended(t *testing.T) {
	s := start(t, project(t), false)
	ok(t, s.lane.Rest(t.Context(), s.base))
	tip := s.checkout.Commit("Theirs", "a", "theirs\n")
	s.reset(lane.Tree{Base: tip})
	s.isAt(tip, tip)

	ok(t, s.lane.Rest(t.Context(), tip))
	ok(t, os.RemoveAll(s.lane.Dir()))
	s.reset(lane.Tree{Base: tip})
	same(t, "a", s.agent.Read("a"), "theirs\n")
}

func TestMovingALaneDropsChangesToAnyFile(t *testing.T) {
	s := start(t, project(t), false)
	for _, script := range []string{"echo mine >b; echo >stray", "rm b", "echo mine >a", "echo mine >new", "mkdir new; echo >new/x"} {
		tip := s.checkout.Commit("Theirs", "a", "theirs\n", "new", "theirs\n")
		s.reset(lane.Tree{Base: s.base})
		s.agent.Sh(script)
		s.reset(lane.Tree{Base: tip})
		s.isAt(tip, tip)
	}
}
