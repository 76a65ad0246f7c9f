package lane_test

import (
	"testing"

	"flowgate/flow/lane"
	"flowgate/flow/proc"
)

// runHooks has the hooks in the ignored folder build/hooks see some work, as husky's would.
func (s *scene) runHooks(work string, probe bool) (lane.Hooked, error) {
	s.reset(lane.Tree{Base: s.base, Work: work})
	s.prepare("")
	return s.lane.RunHooks(s.t.Context(), lane.Hooks{
		Mask: s.pool.Masker(),
		Dir:  s.checkout.Path("build/hooks"), Message: "# --amend $(touch x) \"文\"", Probe: probe,
		Run: func(cmd proc.Cmd, _ string) (proc.Result, error) {
			cmd.Dir = s.lane.Dir()
			return proc.Run(s.t.Context(), cmd)
		},
	})
}

func TestHooksSeeTheWorkAndTheBranchAndMoveNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, inPlace bool) {
		r := project(t)
		r.Write("build/hooks/pre-commit", "#!/bin/sh\n! git grep --cached bad -- a", "build/hooks/post-commit", "#!/bin/sh\ntouch \"$HOME/committed\"",
			"build/hooks/prepare-commit-msg", "#!/bin/sh\ngit symbolic-ref --short HEAD >>\"$1\"")
		s := start(t, r, inPlace)
		_, err := s.runHooks(s.build("echo bad >a"), false)
		same[error](t, "error", err, &lane.HookRefused{Output: "a:bad"})

		_, err = s.runHooks(s.base, true)
		ok(t, err)
		r.Sh(`test ! -e "$HOME/committed"`)

		s.reset(lane.Tree{Base: s.base})
		hooked, err := s.runHooks(s.build("echo good >a"), false)
		ok(t, err)
		same(t, "the commit", hooked, lane.Hooked{Message: "# --amend $(touch x) \"文\"\nfeat\n"})
		same(t, "the branch", r.Sh(`test -e "$HOME/committed"; git rev-parse feat`), s.base)
	})
}

func TestWhatAHookReformatsIsTakenAndNothingElse(t *testing.T) {
	for name, hook := range map[string]string{
		"and stages":            "echo neat >a; git add a; echo unstaged >b",
		"and stages everything": "echo neat >a; git add -f a .env",
		"and refuses":           "grep -q neat a || { echo neat >a; exit 1; }",
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(t *testing.T, inPlace bool) {
				r := project(t)
				r.Write("build/hooks/pre-commit", "#!/bin/sh\n"+hook, ".env", "KEY=1\n")
				s := start(t, r, inPlace)
				hooked, err := s.runHooks(s.build("echo messy >a"), false)
				ok(t, err)
				same(t, "committed", s.changed(s.base, hooked.Tree), "M a")
				same(t, "a", r.Git("show", hooked.Tree+":a"), "neat")
			})
		})
	}
}
