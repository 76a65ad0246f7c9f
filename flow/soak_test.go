package flow_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"flowgate/flow"
	"flowgate/flow/agent"
	"flowgate/flow/flowtest"
	"flowgate/flow/host"
	"flowgate/state"
)

var soakTasks = flag.Int("soak", 10, "how many tasks TestSoak runs")

// talker is an agent with much to say. It weighs the coordinator, whose process
// it shares, ten times in a run.
type talker struct {
	t     *testing.T
	began time.Time

	mu    sync.Mutex
	built int
	heaps []int
}

func (*talker) Check(context.Context) error { return nil }

func (*talker) Describe() agent.Description { return agent.Description{Name: "talker"} }

func (a *talker) Run(_ context.Context, c agent.Call) agent.Result {
	if c.Role == agent.Evaluator {
		return agent.Result{Outcome: agent.Done, Message: strings.Repeat("I looked.\n", 2000) + "B1: PASS - it is there\nVERIFICATION_PASS"}
	}
	if c.Role != agent.Builder {
		return agent.Result{Outcome: agent.Done, Message: "REVIEW_PASS"}
	}
	a.weigh()
	var text strings.Builder
	for i := range 400 {
		line := fmt.Sprintf("%s line %-90d", c.Task, i)
		c.OnLine(state.Line{Kind: agent.KindText, Text: line})
		text.WriteString(line + "\n")
	}
	if err := os.WriteFile(filepath.Join(c.Dir, c.Task+".txt"), []byte(text.String()), 0o644); err != nil {
		return agent.Result{Outcome: agent.Failed, Detail: err.Error()}
	}
	return agent.Result{Outcome: agent.Done, Message: text.String() + "LEARNING: a fact from " + c.Task + "\nTASK_COMPLETE"}
}

func (a *talker) weigh() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.built++; a.built%(*soakTasks/10) == 0 {
		a.heaps = append(a.heaps, flowtest.Heap())
		a.t.Logf("task %d at %.0fs: %.1f MiB", a.built, time.Since(a.began).Seconds(), float64(a.heaps[len(a.heaps)-1])/(1<<20))
	}
}

func TestSoakAFrozenViewerHoldsNothingUp(t *testing.T) {
	var plan strings.Builder
	for i := 1; i <= *soakTasks; i++ {
		plan.WriteString(flowtest.Task(fmt.Sprint("1.", i), "Depends: none", fmt.Sprintf("Verify: `cat 1.%d.txt`", i)))
	}
	p := flowtest.New(t, "", "PLAN.md", plan.String())
	agent := &talker{t: t, began: time.Now()}
	p.Flow.Agent = agent
	p.Adopt("PLAN.md")
	c, server, err := host.Serve(t.Context(), p.Flow.Journal(p.Name), func() (*flow.Coordinator, error) {
		return p.Flow.Coordinate(t.Context(), p.Name, flow.Mode{Yes: true})
	})
	if err != nil {
		t.Fatal(err)
	}
	live, frozen := p.Spawn(flowtest.Child{Viewer: "ada"}), p.Spawn(flowtest.Child{Viewer: "bob"})
	if err := frozen.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}

	// A run that needs a person would wait for its viewers forever.
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(*soakTasks)*5*time.Second)
	defer cancel()
	outcome, err := c.Run(ctx)
	server.Close()

	if outcome != state.Complete || err != nil {
		t.Fatalf("the run ended %s: %v; needs %+v", outcome, err, p.State().Needs())
	}
	journal, _ := os.Stat(p.Flow.Journal(p.Name).Path())
	last := p.State().Seq
	t.Logf("%d events, %d MiB of journal, in %.0fs", last, journal.Size()>>20, time.Since(agent.began).Seconds())
	_ = frozen.Signal(syscall.SIGCONT) // its Wait tells
	for _, viewer := range []*flowtest.Process{live, frozen} {
		var seen, heap int
		said, err := viewer.Wait()
		if _, _ = fmt.Sscan(said, &seen, &heap); err != nil || seen != last {
			t.Errorf("a viewer said %q (%v), want event %d", said, err, last)
		}
		t.Logf("a viewer ended with %.1f MiB", float64(heap)/(1<<20))
	}
	// Recent text is kept, so only a run that has outgrown that shows what a task costs.
	if *soakTasks >= 200 {
		each := (agent.heaps[9] - agent.heaps[4]) / (*soakTasks / 2)
		if t.Logf("in the second half, a task added %d bytes", each); each > 8<<10 {
			t.Error("text accumulates")
		}
	}
}
