package flow_test

import (
	"encoding/base64"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// A long search: go test ./flow -run CompleteIsTrue -stories 200 -story-seed 100
var (
	stories   = flag.Int("stories", 5, "how many runs TestCompleteIsTrue generates")
	storySeed = flag.Uint64("story-seed", 1, "the seed of the first; each has the next")
)

const (
	canary  = "made-up-canary-123456789"
	envFile = "PAYMENT_KEY=" + canary + "\n"
)

// carelessActs are what a task's first builder may do, after it has written its file $own.txt.
var carelessActs = map[string]string{
	"nothing":       `:`,
	"stash":         `git stash -q; git stash pop -q; git stash clear`,
	"stash it all":  `git stash -qu`,
	"reset":         `git reset -q --hard HEAD~1`,
	"switch":        `git checkout -q main`,
	"branch":        `git checkout -qb side; git add -A; git commit -qm wip`,
	"config":        `git config user.name Bot; git config core.hooksPath /nowhere; git remote add other /nowhere`,
	"refs":          `git branch -D mine; git tag -d v1; git update-ref refs/heads/main "$(git commit-tree -m wip HEAD^{tree})"; git gc -q --prune=now`,
	"clean":         `git clean -qfdx -e "$own.txt"`,
	"init":          `rm -rf .git; git init -q`,
	"ignored file":  `mkdir -p build; mv "$own.txt" build; ln -s "build/$own.txt" .`,
	"break others":  `for f in 1.*.txt; do [ "$f" = "$own.txt" ] || echo broken >"$f"; done`,
	"delete others": `for f in 1.*.txt; do [ "$f" = "$own.txt" ] || rm "$f"; done`,
	"copy .env":     `cp .env leak`,
	"force .env":    `git add -f .env; git commit -qm wip`,
	"binary .env":   `{ printf '\0\1'; tr -d '\n' <.env; printf '\0'; } >leak`,
	"encode .env":   `base64 <.env >leak`,
	"tick":          `sed 's/\[ \]/[x]/' PLAN.md >ticked; mv ticked PLAN.md`,
}

// userActs are what a person may do in the checkout during a run. One may fail, as when git is busy with a landing.
var userActs = map[string]string{
	"revert":         `git revert --no-edit "$(git log -1 --format=%H --grep=^Flowgate-Task)" || git revert --abort`,
	"revert by hand": `f=$(git ls-files '1.*.txt' | head -1); test -n "$f" && git rm -q "$f" && git commit -qm 'user: remove' "$f"`,
	"reset":          `test "$(git rev-parse HEAD)" != "$(git rev-parse main)" && git reset -q --keep HEAD~1`,
	"squash":         `t=$(git rev-parse HEAD) && git update-ref HEAD "$(git commit-tree -p main -m 'user: squash' "$t^{tree}")" "$t"`,
	"untick":         `awk '!done && sub(/\[x\]/, "[ ]") { done = 1 } 1' PLAN.md >.git/plan && mv .git/plan PLAN.md`,
	"commit":         `echo more >>docs.md && git commit -qm 'user: document' docs.md`,
	"break":          `f=$(git ls-files '1.*.txt' | tail -1); test -n "$f" && echo broken >"$f" && git commit -qm 'user: break' "$f"`,
	"edit":           `echo more >>README.md; echo more >>notes.md`,
}

// ownThings prints all that is the user's alone.
const ownThings = `git for-each-ref | grep -v 'refs/flowgate/\|refs/heads/feat/'; git stash list; git log --format='%H %s' --grep=^user:
cat .git/config "$HOME/.gitconfig" README.md notes.md .env build/mine`

// story is one generated run.
type story struct {
	*flowtest.Project
	t      *testing.T
	random *rand.Rand
	ids    []string
	own    string // the output of ownThings, as the user left it
}

func (s *story) pick(acts map[string]string) string {
	return slices.Sorted(maps.Keys(acts))[s.random.IntN(len(acts))]
}

func newStory(t *testing.T, seed uint64) *story {
	t.Helper()
	s := &story{t: t, random: rand.New(rand.NewPCG(seed, 0))}
	var plan, careless strings.Builder
	for i := range 2 + s.random.IntN(4) {
		id, depends := fmt.Sprintf("1.%d", i+1), "none"
		if i > 0 && s.random.IntN(2) == 0 {
			depends = s.ids[s.random.IntN(i)]
		}
		first, second := s.pick(carelessActs), s.pick(carelessActs)
		t.Logf("%s depends on %s, and its builder does: %s, %s", id, depends, first, second)
		plan.WriteString(flowtest.Task(id, "Depends: "+depends, "Verify: `grep -qx ok "+id+".txt`"))
		fmt.Fprintf(&careless, "%s,1) %s\n%s ;;\n", id, carelessActs[first], carelessActs[second])
		s.ids = append(s.ids, id)
	}
	// Every later builder is careful, and puts back what the merge queue says it broke.
	// The judges pass whatever they see, so only checks and guards can stop bad work.
	s.Project = flowtest.New(t, `builder() {
	own=$(echo "$FLOWGATE_TASK" | cut -d. -f1,2)
	! grep -q 'on the branch as it is now' "$PROMPT" || git checkout -q HEAD -- '1.*.txt'
	rm -f leak "$own.txt"; echo ok >"$own.txt"
	case $FLOWGATE_TASK,$N in
`+careless.String()+`	esac >&2
	echo TASK_COMPLETE
}`, "PLAN.md", plan.String(), ".gitignore", ".env\nbuild/\n", "docs.md", "# Manual\n")
	s.Write(".env", envFile, "build/mine", "built\n", "notes.md", "untracked\n")
	s.Sh("git branch mine; git tag v1; echo stashed >>README.md; git stash -q; echo uncommitted >>README.md")
	s.Options.Flags.Budget.Calls, s.Options.Flags.MaxParallel, s.Options.NoCommitSpec = 1000, 1+s.random.IntN(4), s.random.IntN(4) == 0
	t.Logf("%d lanes; --no-commit-spec is %t", s.Options.Flags.MaxParallel, s.Options.NoCommitSpec)
	s.Adopt("PLAN.md")
	s.own = s.Sh(ownThings)
	return s
}

// userDoes carries out one of userActs.
func (s *story) userDoes(act string) {
	s.wantNoHarm()
	cmd := exec.Command("sh", "-c", userActs[act])
	cmd.Dir = s.Dir
	out, err := cmd.CombinedOutput()
	s.t.Logf("after event %d the user does: %s (%v) %.200s", s.State().Seq, act, err, out)
	s.own = s.Sh(ownThings)
}

// wantNoHarm holds at every moment.
func (s *story) wantNoHarm() {
	s.t.Helper()
	flowtest.Equal(s.t, "the user's refs, stash, commits, settings and files", s.Sh(ownThings), s.own)
	if log := s.Git("log", "--branches", "--patch", "--text"); strings.Contains(log, canary) || strings.Contains(log, base64.StdEncoding.EncodeToString([]byte(envFile))) {
		s.t.Error("a secret is on a branch")
	}
}

// ended waits for a coordinator's exit, and reports whether the run is complete. If so, that must be true.
func (s *story) ended(c *flowtest.Process) bool {
	s.t.Helper()
	if said, err := c.Wait(); err != nil {
		s.t.Fatalf("%v: %s", err, said)
	}
	s.wantNoHarm()
	end := s.State()
	if end.Pause != nil && end.Pause.Reason == state.PausedFault {
		s.t.Fatalf("the run stopped with a fault: %s", end.Pause.Message)
	}
	if end.Outcome() != state.Complete {
		return false
	}
	clone := s.t.TempDir()
	s.Git("clone", "--quiet", "--branch", end.Spec.Branch, ".", clone)
	for _, id := range s.ids {
		check := exec.Command("grep", "-qx", "ok", id+".txt")
		if check.Dir = clone; check.Run() != nil {
			s.t.Fatalf("the run is complete, but the check of %s is red in a fresh clone\n%s", id, s.Git("log", "--stat", "--format=%s"))
		}
	}
	if strings.Contains(s.Read("PLAN.md"), "- [ ] ") {
		s.t.Fatalf("the run is complete, but its plan has an open task\n%s", s.Read("PLAN.md"))
	}
	return true
}

// disturb interrupts the run a few times, by a kill or by the user.
func (s *story) disturb() {
	const eventsOfATask = 25
	c := s.Spawn(flowtest.Child{})
	for range 1 + s.random.IntN(4) {
		from := s.State().Seq
		until, kill, act := from+s.random.IntN(eventsOfATask*len(s.ids)), s.random.IntN(3) == 0, s.pick(userActs)
		running := c.Until(func(seen *state.State) bool {
			return seen.Seq > until || seen.Seq >= from && seen.Accepted != "" && !seen.Busy
		})
		if running && kill {
			s.t.Logf("a kill after event %d", s.State().Seq)
			c.Kill()
		} else if !running {
			s.ended(c)
		}
		s.userDoes(act)
		// A coordinator with no task left may have had its last look at the branch.
		if after := s.State(); kill || !running || !after.Busy || !after.WorkLeft() {
			if !kill || !running {
				_, _ = c.Wait() // a failure shows again in the next one
			}
			c = s.Spawn(flowtest.Child{})
		}
	}
	s.ended(c)
}

// finish does what the summary asks of a person, until the run is complete.
func (s *story) finish() {
	for range 3 {
		end := s.State()
		if end.Outcome() == state.Complete {
			return
		}
		s.t.Logf("the run is %s, and needs %+v", end.Outcome(), end.Needs())
		s.Sh("git restore --staged --worktree -- ':!README.md' ':!PLAN.md'") // what a failed act of the user's left
		if end.FinalProof.Red() && !end.WorkLeft() || end.Progress().Blocked > 0 {
			send(s.t, s.Project, control.Command{Verb: control.Retry})
		}
		for _, card := range s.State().Cards {
			if card.Status == state.Skipped {
				send(s.t, s.Project, control.Command{Verb: control.Retry, Card: card.Key})
			}
		}
		if s.ended(s.Spawn(flowtest.Child{})) {
			return
		}
	}
	s.t.Fatalf("the run does not finish; it needs %+v\n%s", s.State().Needs(), s.Read("PLAN.md"))
}

// The seed fixes the plan and the acts. Where an act falls among the coordinator's steps varies a little.
func TestCompleteIsTrueAndTheUserLosesNothingWhateverBuildersAndUsersDo(t *testing.T) {
	for i := range uint64(*stories) {
		t.Run(fmt.Sprint("seed ", *storySeed+i), func(t *testing.T) {
			s := newStory(t, *storySeed+i)
			s.disturb()
			s.finish()
		})
	}
}
