package tui

import (
	"context"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/host"
	"flowgate/state"
	"flowgate/ui/uitest"
)

// served is a spec whose real coordinator runs already, as one viewer reaches it.
type served struct {
	live
	viewer string
}

func (p served) Attach(ctx context.Context, name string) (Attachment, error) {
	return host.Attach(ctx, p.Journal(name), host.Viewer{Name: p.viewer})
}

func (served) PullRequest(context.Context, string) (string, error) {
	return "https://example.com/pull/7", nil
}

// coordinate runs the project's real coordinator until the test ends.
func coordinate(t *testing.T, p *flowtest.Project) {
	ctx, stop := context.WithCancel(t.Context())
	c, server, err := host.Serve(ctx, p.Flow.Journal(p.Name), func() (*flow.Coordinator, error) {
		return p.Flow.Coordinate(ctx, p.Name, flow.Mode{Linger: true})
	})
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer server.Close()
		_, _ = c.Run(ctx) // the screens show whatever goes wrong
	}()
	t.Cleanup(func() { stop(); <-ended })
}

func TestTwoPeopleTurnTheirCommentsIntoACommitAndAReply(t *testing.T) {
	p := flowtest.New(t, `
planner() {
	grep -q '^## The requests' "$PROMPT" || return 0
	cp "$SCRATCH/blocks.md" "$FLOWGATE_OUTPUT"
	printf 'REQUEST 1: tasks 99.1\nREQUEST 2: declined - It is the id of its task.\n'
}`, "PLAN.md", flowtest.Task("1.1", "Depends: none"))
	p.Share("blocks.md", flowtest.Task("99.1", "Add a second file", "Files: 1.2.txt", "Depends: none", "Verify: `test -f 1.2.txt`"))
	flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))

	coordinate(t, p)
	join := func(name string) *watched {
		w := watch(t, Options{Project: served{live{Project: p.Flow, t: t}, name}, Spec: p.Name, Viewer: name})
		return w.sees("is complete", "c review the changes").press("c").sees("1.1.txt", "1.1 Write 1.1 ✓ checked")
	}
	ada, sam := join("ada"), join("sam")

	ada.press("j", "j", "c", "one file is not enough", "enter").sees("you: one file is not enough")
	sam.sees("ada: one file is not enough", "2 watching").press("C", "why this name?", "enter")
	ada.sees("sam: why this name?", "request changes (2)").press("r")
	for _, w := range []*watched{ada, sam} {
		w.sees("Tasks gate: 1 new task", "test -f 1.2.txt", "It is the id of its task.")
	}
	// From the run screen, the gate is one key away.
	ada.press("esc").sees("are at the tasks gate").press("a").sees("Tasks gate")
	sam.fits().sees("a approve").press("a")
	for _, w := range []*watched{ada, sam} {
		w.sees(" in task 1.2", "declined: It is the id of its task.", "Every task has landed and is reviewed")
		w.sees("landed as " + p.Git("rev-parse", "--short=7", "HEAD"))
	}
	sam.press(" ").sees("1 of 3 files seen")
	ada.press("d").sees("last round: 2 files").press("P").sees("Open a pull request?").press("y").sees("example.com/pull/7")
	if s := p.State(); s.Changes.Requests[1].By != "sam" || !strings.Contains(p.Git("show", "HEAD:PLAN.md"), "- [x] 1.2 Add a second file") {
		t.Errorf("requests %+v", s.Changes.Requests)
	}
}

func TestAttachingOpensOnARequestThatIsOnItsWay(t *testing.T) {
	run := uitest.Running().Finish().Add(&state.ChangeRequested{ChangeRequest: state.ChangeRequest{ID: 99, Source: state.FromPerson, Text: "Log it"}})
	attach(t, run).sees("+ one more change").press("+", "And count it", "enter").until("the request is sent", func() bool {
		return len(run.Sent()) == 1 && run.Sent()[0].Verb == control.RequestChange
	})
}
