package forge

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/git"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

// scene is a branch with a commit, a bare remote, and a PATH with only git on it.
type scene struct {
	repo        *git.Repo
	remote, bin *gittest.Repo
	state       *state.State
}

func newScene(t *testing.T) scene {
	work := gittest.New(t)
	s := scene{remote: gittest.At(t, t.TempDir()), bin: gittest.At(t, t.TempDir())}
	s.state = &state.State{Spec: state.Spec{
		Name: "login", Goal: "# --help\x00 $(touch x)\u202e\a\n\nMore.", Branch: "feat/login", Base: work.Git("rev-parse", "HEAD"),
	}}
	s.remote.Git("init", "--bare")
	work.Git("remote", "add", "origin", s.remote.Dir)
	work.Git("switch", "-c", "feat/login")
	work.Commit("Add login", "login.txt", "x")
	for _, name := range []string{"git", "cat"} {
		path, _ := exec.LookPath(name)
		if err := os.Symlink(path, filepath.Join(s.bin.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", s.bin.Dir)
	var err error
	if s.repo, err = git.Open(t.Context(), work.Dir); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s scene) gh(list string) {
	s.bin.Write("gh", "#!/bin/sh\ncase $2 in\nlist) "+list+`;;
create) printf '%s\n' "$@" >"$0.args"; cat >"$0.body"; echo https://example.com/pull/2;;
esac`)
}

func TestUnfinishedWorkIsPushedAndOpenedAsADraft(t *testing.T) {
	s := newScene(t)
	s.gh(":")
	if url, err := PullRequest(t.Context(), s.repo, s.state); url != "https://example.com/pull/2" || err != nil {
		t.Fatal(url, err)
	}
	if got, want := s.bin.Read("gh.args"), "pr\ncreate\n--head=feat/login\n--title=--help $(touch x)\n--body-file=-\n--draft\n"; got != want {
		t.Errorf("gh got %q, want %q", got, want)
	}
	if !strings.Contains(s.bin.Read("gh.body"), "login") || s.remote.Git("log", "-1", "--format=%s", "feat/login") != "Add login" {
		t.Error("the report or the push is missing")
	}
}

func TestAnOpenPullRequestIsLeftAsItIs(t *testing.T) {
	s := newScene(t)
	s.gh("echo https://example.com/pull/1")
	if url, err := PullRequest(t.Context(), s.repo, s.state); url != "https://example.com/pull/1" || err != nil || s.bin.Has("gh.args") {
		t.Error(url, err)
	}
}

func TestEachObstacleIsNamed(t *testing.T) {
	s := newScene(t)
	refused := func(want string, pushed bool) {
		t.Helper()
		if _, err := PullRequest(t.Context(), s.repo, s.state); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if pushed != (s.remote.Git("branch") != "") {
			t.Errorf("after %q, pushed should be %v", want, pushed)
		}
	}
	refused("gh is not installed", false)
	s.gh("echo please run: gh auth login >&2; exit 4")
	s.state.Spec.Branch = "main"
	refused("nothing has landed", false)
	s.state.Spec.Branch = "feat/login"
	refused("gh auth login", true)
	s.gh("exit 4")
	refused("exit status 4", true)
}
