package forge_test

import (
	"os"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/forge"
	"flowgate/flow/forge/githubtest"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

// fixer is a planner that answers every request with one task, which the default builder does.
const fixer = `planner() {
	grep -q '^Request 1 is' "$PROMPT" || return 0
	printf -- '- [ ] 99.1 Fix it\n  - **Depends**: none\n  - **Done when**: it is fixed\n  - **Verify**: \140test -f 1.1.txt\140\n' >"$FLOWGATE_OUTPUT"
	grep -o '^Request [0-9]* is' "$PROMPT" | sed 's/Request \(.*\) is/REQUEST \1: tasks 99.1/'
}
`

const decliner = `planner() { grep -o '^Request [0-9]* is' "$PROMPT" | sed 's/Request \(.*\) is/REQUEST \1: declined - Ask @all: tiger_lily_42 is right./'; }
`

// followed is a plan that has been run, in a repository on the stand-in.
type followed struct {
	*flowtest.Project
	t      *testing.T
	github *githubtest.Server
	origin *githubtest.Repo
}

func newFollowed(t *testing.T, script string, moreTasks ...string) followed {
	t.Helper()
	f := followed{t: t, github: githubtest.New(t)}
	f.Project = flowtest.New(t, script, "PLAN.md", "# Plan\n\n"+flowtest.Task("1.1")+strings.Join(moreTasks, ""), ".gitignore", ".env\n")
	f.Write(".env", "KEY=tiger_lily_42\n")
	gittest.At(t, os.Getenv("HOME")).Write(".config/flowgate/config.toml", `follow_interval = "5ms"`)
	f.origin = f.github.Repo("org/app", f.Repo, "origin")
	f.origin.SetWriters(githubtest.Viewer, "ada")
	if s := f.Run("PLAN.md"); s.Outcome() != state.Complete {
		t.Fatalf("the plan is %s: %+v", s.Outcome(), s.Needs())
	}
	return f
}

// ci gives the repository one workflow, from pairs of a job's name and its script.
func (f followed) ci(jobs ...string) {
	workflow := githubtest.Workflow{Name: "CI"}
	for i := 0; i < len(jobs); i += 2 {
		workflow.Jobs = append(workflow.Jobs, githubtest.Job{Name: jobs[i], Script: jobs[i+1]})
	}
	f.origin.Workflows = []githubtest.Workflow{workflow}
}

func (f followed) open() *githubtest.Pull {
	f.t.Helper()
	if _, err := forge.PullRequest(f.t.Context(), f.Flow.Repo, f.State()); err != nil {
		f.t.Fatal(err)
	}
	return f.origin.Pulls[len(f.origin.Pulls)-1]
}

func (f followed) begin(command control.Command) *flowtest.Session {
	f.t.Helper()
	command.Verb, command.Open = control.Follow, true
	if err := f.Flow.Send(f.t.Context(), f.Name, command); err != nil {
		f.t.Fatal(err)
	}
	return f.Begin(flow.Mode{Resume: true})
}

// ends follows the pull request to its end, which must be the one given, with the phrases in its reasons.
func (f followed) ends(want state.FollowResult, phrases ...string) *state.State {
	f.t.Helper()
	s := f.begin(control.Command{}).End()
	if s.Pull.End == nil || s.Pull.End.Result != want || (s.Outcome() == state.Waiting) != (want == state.FollowWaits) {
		f.t.Fatalf("it ended with %+v as %s, needing %+v", s.Pull.End, s.Outcome(), s.Needs())
	}
	holds(f.t, strings.Join(s.Pull.End.Why, "\n"), phrases...)
	if tip := f.Git("rev-parse", s.Spec.Branch); want == state.FollowGreen && (s.Pull.Green != tip || f.origin.Git("rev-parse", s.Spec.Branch) != tip) {
		f.t.Errorf("%s is called green, but the branch is at %s", s.Pull.Green, tip)
	}
	return s
}

// asked is every prompt in which the planner was given change requests.
func (f followed) asked() (prompts []string) {
	for _, prompt := range f.Prompts("planner", "") {
		if strings.Contains(prompt, "\nRequest 1 is") {
			prompts = append(prompts, prompt)
		}
	}
	return prompts
}

func (f followed) counts(what string, got, want int) {
	f.t.Helper()
	if got != want {
		f.t.Fatalf("%d %s, want %d", got, what, want)
	}
}

func TestAPullRequestWithNoChecksIsOpenedAndGreen(t *testing.T) {
	f := newFollowed(t, fixer)
	f.ends(state.FollowGreen)
	f.ends(state.FollowGreen)
	if pulls := f.origin.Pulls; len(pulls) != 1 || pulls[0].Draft || !strings.Contains(pulls[0].Body, "**Complete.**") {
		t.Errorf("%d pull requests: %+v", len(pulls), pulls[0])
	}
}

func TestFollowingEndsWhenThePullRequestIsMergedOrClosed(t *testing.T) {
	f := newFollowed(t, fixer)
	pull := f.open()
	run := f.begin(control.Command{UntilMerged: true})
	run.Until("it is green", func(s *state.State) bool { return s.Pull.Green != "" })
	f.origin.AddThread("ada", "1.1.txt", 1, "A late review")
	run.Until("the late review is answered", func(s *state.State) bool { return len(s.Pull.Replied) == 1 })
	f.github.Do(func() { pull.State = "MERGED" })
	if s := run.End(); s.Pull.End.Result != state.FollowMerged || s.Outcome() != state.Complete {
		t.Fatalf("%+v", s.Pull.End)
	}
	pull.State = "CLOSED"
	f.ends(state.FollowClosed)
	f.counts("pull requests", len(f.origin.Pulls), 1)
}

func TestAPersonCanPauseAndStopTheFollowing(t *testing.T) {
	f := newFollowed(t, fixer)
	f.origin.Statuses = map[string]string{"slow": "PENDING"}
	for _, verb := range []control.Verb{control.Pause, control.Unfollow} {
		run := f.begin(control.Command{})
		run.Until("the check is seen", func(s *state.State) bool { return len(s.Pull.Checks) == 1 })
		run.Do(control.Command{Verb: verb})
		if s := run.End(); (s.Outcome() == state.Complete) != (verb == control.Unfollow) {
			t.Errorf("after %s it is %s", verb, s.Outcome())
		}
	}
}

func TestDeliveryTasksAreTickedAsTheyComeTrue(t *testing.T) {
	delivery := func(id, title, verify string) string {
		return "- [ ] " + id + " [DELIVERY] " + title + "\n  - **Verify**: `" + verify + "`\n\n"
	}
	f := newFollowed(t, fixer, delivery("2.1", "Create pull request", "gh pr view"), delivery("2.2", "Create PR and verify", "gh pr checks --watch"),
		delivery("2.3", "Address review comments", "gh pr view --json reviews"), delivery("2.4", "Merge the PR", "gh pr view"),
		delivery("2.5", "Push the tag and deploy", "git push --tags"))
	ticked := func(want string) {
		t.Helper()
		var got []string
		for line := range strings.Lines(f.Git("show", "HEAD:PLAN.md")) {
			if rest, ok := strings.CutPrefix(line, "- [x] 2."); ok {
				got = append(got, "2."+rest[:1])
			}
		}
		if strings.Join(got, " ") != want {
			t.Fatalf("%q are ticked, want %s", got, want)
		}
	}
	f.origin.Statuses = map[string]string{"lint": "FAILURE"}
	f.ends(state.FollowWaits)
	ticked("2.1")
	f.origin.Statuses["lint"] = "SUCCESS"
	thread := f.origin.AddThread("mallory", "1.1.txt", 1, "Hm")
	f.ends(state.FollowGreen)
	ticked("2.1 2.2")
	thread.Resolved = true
	f.ends(state.FollowGreen)
	ticked("2.1 2.2 2.3")
	f.github.Do(func() { f.origin.Pulls[0].State = "MERGED" })
	f.ends(state.FollowMerged)
	ticked("2.1 2.2 2.3 2.4")
}
