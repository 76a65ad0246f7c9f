package forge_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/forge"
	"flowgate/flow/forge/githubtest"
	"flowgate/flow/git"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

func holds(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func lacks(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Errorf("%q is in:\n%s", phrase, text)
		}
	}
}

func fails(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", phrases)
	}
	holds(t, err.Error(), phrases...)
}

// unfinished is a spec with one commit on feat/login, in a checkout that also has a release branch.
type unfinished struct {
	*gittest.Repo
	t     *testing.T
	state *state.State
}

func newUnfinished(t *testing.T) unfinished {
	u := unfinished{Repo: gittest.New(t, ".gitignore", ".env\n"), t: t}
	u.Git("branch", "release/2")
	u.state = &state.State{Spec: state.Spec{Name: "login", Goal: "Add login", Branch: "feat/login", Base: u.Git("rev-parse", "HEAD")}}
	return u
}

// work makes the branch with the given arguments of git, and commits to it.
func (u unfinished) work(args ...string) {
	u.Git(append([]string{"switch", "--quiet", "--create", "feat/login"}, args...)...)
	u.Commit("Add login", "login.txt", "x")
}

func (u unfinished) open() (string, error) {
	repo, err := git.Open(u.t.Context(), u.Dir)
	if err != nil {
		u.t.Fatal(err)
	}
	return forge.PullRequest(u.t.Context(), repo, u.state)
}

// opened returns the only pull request of a repository, after opening it.
func (u unfinished) opened(on *githubtest.Repo) *githubtest.Pull {
	u.t.Helper()
	if url, err := u.open(); err != nil || url != on.URL()+"/pull/101" || len(on.Pulls) != 1 {
		u.t.Fatalf("got %q, %v and %d pull requests", url, err, len(on.Pulls))
	}
	return on.Pulls[0]
}

func TestUnfinishedWorkIsPushedAndOpenedAsADraftOnce(t *testing.T) {
	u := newUnfinished(t)
	origin := githubtest.New(t).Repo("org/app", u.Repo, "origin")
	u.work()
	u.Write(".env", "KEY=tiger_lily_42\n")
	u.state.Spec.Goal = "# --help\x00 $(touch x) {owner} tiger_lily_42\u202e\a\n\nRun `make <all>`."
	pull := u.opened(origin)
	if pull.Title != "--help $(touch x) {owner} [redacted]" || !pull.Draft || pull.Base != "main" {
		t.Errorf("%+v", pull)
	}
	holds(t, pull.Body, "Run `make <all>`.")
	lacks(t, pull.Body, "lily")

	pull.Body = "edited by a person"
	more := u.Commit("More", "more.txt", "x")
	if u.opened(origin).Body != "edited by a person" || origin.Git("rev-parse", "feat/login") != more {
		t.Error("the open pull request should get the push and keep its text")
	}
}

func TestAForksPullRequestGoesToUpstream(t *testing.T) {
	for _, fork := range []string{"me/app", "org/app-fork"} {
		t.Run(fork, func(t *testing.T) {
			u, github := newUnfinished(t), githubtest.New(t)
			upstream, origin := github.Repo("org/app", u.Repo, "upstream"), github.Repo(fork, u.Repo, "origin")
			u.work()
			u.state.Spec.Issue = &state.Issue{URL: upstream.URL() + "/issues/7", Title: "No login"}
			u.state.Spec.Goal = "No login\n\nThis also fixes " + upstream.URL() + "/issues/8"
			u.opened(upstream)
			pull := u.opened(upstream)
			if pull.Head != origin || len(origin.Pulls) > 0 || !strings.HasPrefix(pull.Body, "Closes #7\n") {
				t.Errorf("%+v", pull)
			}
			lacks(t, pull.Body, "issues/8")
			lacks(t, upstream.Git("branch"), "feat/login")
		})
	}
}

func TestTheBaseIsTheBranchThatTheWorkCameFrom(t *testing.T) {
	for name, c := range map[string]struct{ before, from, want string }{
		"recorded at the start":    {"git switch -qc feat/login", "release/2", "release/2"},
		"left for a new branch":    {"git switch -q release/2; git switch -qc feat/login", "", "release/2"},
		"named as the start point": {"git switch -qc feat/login origin/release/2", "", "release/2"},
		"called otherwise here":    {"git switch -qc mine origin/release/2; git switch -qc feat/login", "mine", "release/2"},
		"chosen for gh":            {"git switch -qc feat/login; git config branch.feat/login.gh-merge-base release/2", "main", "release/2"},
		"never pushed":             {"git switch -qc local; git switch -qc feat/login", "local", "main"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUnfinished(t)
			origin := githubtest.New(t).Repo("org/app", u.Repo, "origin")
			u.Sh(c.before)
			u.Commit("Add login", "login.txt", "x")
			if u.state.Spec.From = c.from; u.opened(origin).Base != c.want {
				t.Errorf("the base is %s", origin.Pulls[0].Base)
			}
		})
	}
}

func TestARenamedRepositoryWithNoDraftsStillGetsItsPullRequest(t *testing.T) {
	u := newUnfinished(t)
	origin := githubtest.New(t).Repo("org/app", u.Repo, "origin")
	origin.NoDrafts = true
	origin.Rename("team/product")
	u.work()
	if pull := u.opened(origin); pull.Title != "Draft: Add login" {
		t.Errorf("%+v", pull)
	}
}

func TestEachObstacleToAPullRequestIsNamed(t *testing.T) {
	u, github := newUnfinished(t), githubtest.New(t)
	origin := github.Repo("org/app", u.Repo, "origin")
	u.Git("branch", "feat/login")
	_, err := u.open()
	fails(t, err, "nothing has landed")

	u.Git("switch", "--quiet", "feat/login")
	u.Commit("Add login", "login.txt", "x")
	github.Fail(githubtest.Fault{Match: "POST", Status: http.StatusForbidden, Body: `{"message":"Resource not accessible by personal access token"}`})
	_, err = u.open()
	fails(t, err, "feat/login is pushed", "Resource not accessible")

	for _, token := range []string{"expired", ""} {
		t.Setenv("GH_TOKEN", token)
		_, err = u.open()
		fails(t, err, "gh auth login")
	}

	asked := github.Requests("")
	u.Git("remote", "set-url", "origin", "https://ada:hunter22@git.example/org/app.git")
	u.Git("config", "--add", "url."+origin.Dir+".insteadOf", "https://ada:hunter22@git.example/org/app.git")
	more := u.Commit("More", "more.txt", "x")
	_, err = u.open()
	fails(t, err, "feat/login is pushed", "origin is not on GitHub", "`flowgate report`")
	if lacks(t, err.Error(), "hunter22"); github.Requests("") != asked || origin.Git("rev-parse", "feat/login") != more {
		t.Error("another host should get the push, and no call of gh")
	}

	bin := t.TempDir()
	program, _ := exec.LookPath("git")
	if err := os.Symlink(program, filepath.Join(bin, "git")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	_, err = u.open()
	fails(t, err, "gh is not installed")
}
