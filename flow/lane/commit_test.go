package lane_test

import (
	"errors"
	"strings"
	"testing"

	"flowgate/flow/git"
	"flowgate/flow/lane"
)

func (s *scene) commit(work string) (lane.Committed, error) {
	return s.lane.Commit(s.t.Context(), lane.Commit{Parent: s.base, Work: work, Message: "Task"})
}

func TestC5_CommitHoldsTheWorkTheFilesAndTheMessage(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		s := start(t, project(t), inPlace)
		work := s.build("echo new >a")
		s.agent.Sh("echo check >a; echo >coverage; git add coverage")
		message := "# --amend $(touch x) \"文\"\n\n" + strings.Repeat("-", 300_000)
		files := []lane.File{{Path: "specs/tasks.md", Data: []byte("ticked\n")}, {Path: "specs/x/empty", Data: []byte{}}, {Path: "b"}}
		made, err := s.lane.Commit(t.Context(), lane.Commit{Parent: s.base, Work: work, Files: files, Message: message})
		ok(t, err)
		ok(t, s.repo.Advance(t.Context(), git.Landing{Branch: "feat", From: s.base, To: made.SHA, Own: []string{"specs"}}))
		same(t, "reformatted", made.Reformatted, false)
		same(t, "landed", s.changed(s.base, "feat"), "M a,D b,M specs/tasks.md,A specs/x/empty")
		same(t, "a", s.checkout.Read("a"), "new\n")
		same(t, "the message is intact", s.checkout.Git("log", "-1", "--format=%B") == message+"\n", true)
	})
}

func TestNoChangeMakesNoCommitUnlessAsked(t *testing.T) {
	s := start(t, project(t), false)
	for _, allow := range []bool{false, true} {
		made, err := s.lane.Commit(t.Context(), lane.Commit{Parent: s.base, Message: "Task", AllowEmpty: allow})
		ok(t, err)
		same(t, "committed", made.SHA != "", allow)
	}
}

func TestB2_AHookRefuses(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		r := project(t)
		r.Write("build/hooks/pre-commit", "#!/bin/sh\n! git grep --cached bad -- '[a]'", "build/hooks/post-commit", "#!/bin/sh\ntouch \"$HOME/committed\"")
		r.Git("config", "core.hooksPath", "build/hooks") // ignored, as husky's is
		s := start(t, r, inPlace)
		work := s.build("echo bad >a")
		_, err := s.commit(work)
		same[error](t, "error", err, &lane.HookRefused{Output: "a:bad"})
		s.isAt(s.base, work)

		r.Write("build/hooks/pre-commit", "#!/bin/sh\necho no linter; exit 127")
		_, err = s.commit(work)
		same[error](t, "error", err, &lane.HookRefused{Output: "no linter", Already: true})
		s.isAt(s.base, work)
		r.Sh(`test ! -e "$HOME/committed"`)
	})
}

func TestB2_AHookReformats(t *testing.T) {
	for name, hook := range map[string]string{
		"and stages":            "echo neat >a; git add a",
		"and stages everything": "echo neat >a; echo KEY=1 >.env; git add -Af",
		"and refuses":           "grep -q neat a || { echo neat >a; exit 1; }",
	} {
		t.Run(name, func(t *testing.T) {
			r := project(t)
			r.Write(".git/hooks/pre-commit", "#!/bin/sh\n"+hook, ".env", "KEY=1\n")
			s := start(t, r, false)
			s.reset(lane.Tree{Base: s.base, Overlay: []lane.File{{Path: "PLAN.md", Data: []byte("plan")}}})
			made, err := s.commit(s.build("echo messy >a"))
			ok(t, err)
			same(t, "reformatted", made.Reformatted, true)
			same(t, "committed", s.changed(made.SHA+"^", made.SHA), "M a")
			same(t, "a", r.Git("show", made.SHA+":a")+" "+s.agent.Read("a"), "neat neat\n")
		})
	}
}

func TestCommitsAreSignedAsTheUserAsks(t *testing.T) {
	r := project(t)
	r.Write("../signer", "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature")
	r.Git("config", "commit.gpgsign", "true")
	r.Git("config", "gpg.program", r.Path("../signer"))
	s := start(t, r, false)
	work := s.build("echo new >a")
	made, err := s.commit(work)
	ok(t, err)
	same(t, "signed", strings.Contains(r.Git("cat-file", "commit", made.SHA), "gpgsig signature"), true)

	r.Git("config", "gpg.program", "false")
	_, err = s.commit(work)
	if failed, is := errors.AsType[*lane.SigningFailed](err); !is || failed.Output == "" {
		t.Errorf("error = %v, want that signing failed", err)
	}
}
