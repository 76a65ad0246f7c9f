package tui

import (
	"context"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/demo"
	"flowgate/flow/git/gittest"
	"flowgate/flow/host"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

// live is the demo's project, with its real coordinator in this process.
type live struct {
	*flow.Project
	kit.Services
	t *testing.T
}

func (p live) Attach(ctx context.Context, name string) (Attachment, error) {
	dir := p.Journal(name)
	c, server, err := host.Serve(ctx, dir, func() (*flow.Coordinator, error) { return p.Coordinate(ctx, name, flow.Mode{}) })
	if err != nil {
		return nil, err
	}
	// A coordinator that doesn't linger keeps no pace, and needs its viewer before it runs.
	client, err := host.Attach(ctx, dir, host.Viewer{Name: uitest.Viewer})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer server.Close()
		if _, err := c.Run(p.t.Context()); err != nil {
			p.t.Error(err)
		}
	}()
	p.t.Cleanup(func() { <-ended })
	return client, err
}

func (p live) Resume(ctx context.Context, name string) (Attachment, error) {
	return p.Attach(ctx, name)
}

func openDemo(t *testing.T, start control.Start) (*watched, *gittest.Repo) {
	gittest.Isolate(t)
	t.Setenv("TMPDIR", t.TempDir())
	root, err := demo.Create(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p, err := flow.Open(t.Context(), root)
	if err == nil {
		_, err = p.Start(t.Context(), start)
	}
	if err != nil {
		t.Fatal(err)
	}
	return watch(t, Options{Project: live{Project: p, t: t}, Spec: start.Name}), gittest.At(t, root)
}

func (w *watched) approves(document string) *watched {
	w.t.Helper()
	return w.sees("╭ "+document, "a approve").press("a")
}

func TestAPersonTakesAGoalThroughEveryScreenToCommits(t *testing.T) {
	w, repo := openDemo(t, demo.Start())

	w.sees("! demo", "This is a demo", "What problem").press("Invoices take an hour", "enter")
	for _, question := range []string{"What must stay true", "How will you know", "How far", "already know", "22:30", "One awk program", "Is that all?"} {
		w.sees(question).press("enter")
	}
	w.approves("research.md").approves("requirements.md")

	w.sees("╭ design.md", "a approve").press("j", "j", "c", "Why no awk?", "enter").sees("revise (1)").press("r").sees("1 open comment").press("enter")
	w.sees("revision 2", "Why no awk?").approves("design.md")
	w.sees("Commands that will run").approves("tasks")

	w.sees("is complete").fits()
	for file, want := range map[string]string{"design.md": "Why no awk?", "tasks.md": "- [x] 1.2.1 [FIX 1.2]"} {
		if text := repo.Git("show", "HEAD:specs/hours-report/"+file); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, text)
		}
	}
	if progress := repo.Read("specs/hours-report/.progress.md"); !strings.Contains(progress, "Invoices take an hour") {
		t.Errorf("the answer was lost:\n%s", progress)
	}
}
