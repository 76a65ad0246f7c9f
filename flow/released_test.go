package flow_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/git/gittest"
	"flowgate/flow/lane"
	"flowgate/state"
)

// The archives in testdata/released are what the first release left on disk, with the
// machine's paths replaced by placeholders. Users have such stores, so never regenerate them.
// In each, the spec "bar" has the tasks 1.1, 1.2 and 1.3, and task N must write fN.txt.
// The file "history" is the output of `git fast-export --all`, which keeps every commit's id.
func restoreReleased(t *testing.T, name string) *flowtest.Project {
	t.Helper()
	p := flowtest.New(t, `builder() { echo "$FLOWGATE_TASK" >"f$FLOWGATE_TASK.txt"; echo TASK_COMPLETE; }`)
	p.Name = "bar"
	stored, err := os.ReadFile(filepath.Join("testdata", "released", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	lanes := lane.DefaultDir(p.Flow.Repo, p.Name)
	text := strings.NewReplacer(
		"{{root}}", p.Dir, "{{agent}}", p.Options.Flags.AgentCommand,
		"{{lanes}}", lanes, "{{digest}}", fmt.Sprintf("%x", sha256.Sum256([]byte(lanes)))[:10],
	).Replace(string(stored))
	files := txtar.Parse([]byte(text)).Files
	p.Share("history", string(files[0].Data))
	p.Sh(`rm -rf .git README.md; git init --quiet --template=; git fast-import --quiet <'` + p.Scratch + `/history'`)
	for _, file := range files[1:] {
		gittest.At(t, "/").Write(file.Name, string(file.Data))
	}
	// The refs under refs/export only carried the worktrees' commits. No index had a staged change.
	p.Sh(`git for-each-ref --format='delete %(refname)' refs/export | git update-ref --stdin
git worktree list --porcelain | sed -n 's/^worktree //p' | while read -r dir; do git -C "$dir" reset --quiet; done`)
	return p
}

// finishReleased runs a restored spec to its end, and returns the agent calls that this took, except for the curator's.
func finishReleased(t *testing.T, p *flowtest.Project, first func()) string {
	t.Helper()
	path := p.Flow.Journal(p.Name).Path()
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, tip := p.State(), p.Git("rev-parse", "feat/bar")
	flowtest.Equal(t, "the events that were read", before.Seq, bytes.Count(stored, []byte("\n"))-1)
	if first != nil {
		first()
	}

	s := flowtest.EndsAs(t, state.Complete, p.Run(p.Name))

	if now, err := os.ReadFile(path); err != nil || !bytes.HasPrefix(now, stored) {
		t.Errorf("the stored events were changed (%v)", err)
	}
	p.Git("merge-base", "--is-ancestor", tip, "feat/bar")
	flowtest.Equal(t, "the tasks' commits", p.Sh("git log --reverse --format=%s | grep ^feat"), "feat: part 1.1\nfeat: part 1.2\nfeat: part 1.3")
	flowtest.Equal(t, "open boxes", strings.Count(p.Git("show", "HEAD:specs/bar/tasks.md"), "- [ ] "), 0)
	flowtest.Equal(t, "whether a final proof ran", s.FinalProof != nil, !before.Finished())
	if left := append(p.Leftovers(), strings.Fields(p.Sh("ls .git/worktrees 2>/dev/null || true"))...); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	var calls []string
	for _, call := range s.Calls[len(before.Calls):] {
		if call.Role != "curator" || before.Finished() {
			calls = append(calls, strings.TrimSpace(call.Role+" "+call.Card))
		}
	}
	slices.Sort(calls)
	return strings.Join(calls, ", ")
}

func TestReleasedStoreFinishesWithOnlyTheCallsThatAreLeft(t *testing.T) {
	for name, want := range map[string]string{
		"complete":              "",
		"tasks-gate":            "builder 1.1, builder 1.2, builder 1.3, reviewer",
		"killed-before-landing": "builder 1.3, reviewer",
		"killed-after-landing":  "builder 1.3, reviewer",
		"killed-in-sign-off":    "reviewer",
	} {
		t.Run(name, func(t *testing.T) {
			flowtest.Equal(t, "the calls", finishReleased(t, restoreReleased(t, name), nil), want)
		})
	}
}

func TestReleasedStoreKeepsWhatAKilledBuilderHadWritten(t *testing.T) {
	p := restoreReleased(t, "killed-in-build")
	calls := finishReleased(t, p, func() {
		send(t, p, control.Command{Verb: control.Note, Card: "1.2", Text: "Go on"})
		flowtest.Equal(t, "the saved work", p.Git("show", p.State().Card("1.2").Saved+":half.txt"), "half")
	})
	flowtest.Equal(t, "the calls", calls, "builder 1.2, builder 1.3, reviewer")
}

func TestReleasedStoreLandsAPersonsEditsInABlockedTasksWorktree(t *testing.T) {
	p := restoreReleased(t, "blocked")
	calls := finishReleased(t, p, func() {
		flowtest.EndsAs(t, state.Waiting, p.Run(p.Name)) // a run that changes nothing must not clear the worktree away
		send(t, p, control.Command{Verb: control.FixedByHand, Card: "1.2"})
	})
	flowtest.Equal(t, "the person's edits", p.Sh("git show HEAD:f1.2.txt HEAD:README.md HEAD:notes.txt"), "mine\nscratch\nmy note\nmy file")
	// The evaluator is asked because the edits are outside the task's files.
	flowtest.Equal(t, "the calls", calls, "builder 1.3, evaluator 1.2, reviewer")
}

func TestReleasedStoreGivesARetryThePersonsEdits(t *testing.T) {
	p := restoreReleased(t, "blocked")
	finishReleased(t, p, func() { send(t, p, control.Command{Verb: control.Retry, Card: "1.2"}) })
	flowtest.Equal(t, "the person's edits", p.Sh("git show HEAD:README.md HEAD:notes.txt"), "scratch\nmy note\nmy file")
}

func TestReleasedStoreThatIsBlockedInPlaceFinishesAfterARetry(t *testing.T) {
	p := restoreReleased(t, "blocked-in-place")
	calls := finishReleased(t, p, func() { send(t, p, control.Command{Verb: control.Retry, Card: "1.2"}) })
	flowtest.Equal(t, "the calls", calls, "builder 1.2, builder 1.3, evaluator 1.2, reviewer")
}

func TestReleasedStoreAtTheDesignGateKeepsItsDocumentsAndAPersonsEdit(t *testing.T) {
	p := restoreReleased(t, "design-gate")
	var tasks strings.Builder
	for _, id := range []string{"1.1", "1.2", "1.3"} {
		tasks.WriteString(flowtest.Task(id, "Files: f"+id+".txt, all.txt", "Depends: none", "Verify: `test -f f"+id+".txt`", "Commit: `feat: part "+id+"`"))
	}
	p.Share("tasks.md", tasks.String())
	calls := finishReleased(t, p, func() {
		run := p.Begin(flow.Mode{Linger: true})
		run.Until("the edit is read", func(s *state.State) bool { return len(s.Document(state.PhaseDesign).Revisions) == 2 })
		run.Pass(state.PhaseDesign)
		run.Gate(state.PhaseTasks)
		run.End()
	})
	flowtest.Mentions(t, p.Git("show", "HEAD:specs/bar/design.md"), "One file, for FR-1.", "It greets in French too.")
	flowtest.Equal(t, "the calls", calls, "builder 1.1, builder 1.2, builder 1.3, planner, reviewer")
}

// send gives a command to a spec that no coordinator is running.
func send(t *testing.T, p *flowtest.Project, command control.Command) {
	t.Helper()
	command.By = "ada"
	if err := p.Flow.Send(t.Context(), p.Name, command); err != nil {
		t.Fatal(err)
	}
}
