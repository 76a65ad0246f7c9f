// Package hook runs the user's own commands on a run's events. They run one at
// a time beside the run, and a failing one is logged and never stops it.
package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/state/journal"
)

// ErrorsFile is beside the journal, and has a Failure a line.
const ErrorsFile = "errors.jsonl"

const (
	timeLimit  = 30 * time.Second // for a hook, and for those left at the end together
	queueLimit = 1024
	logLimit   = 1 << 20
)

// Failure is a hook that did not end well.
type Failure struct {
	Hook   string    `json:"hookName"`
	Event  string    `json:"event"`
	Exit   int       `json:"exitCode"`
	Output string    `json:"stderr"`
	At     time.Time `json:"timestamp"`
}

// Runner runs one spec's hooks.
type Runner struct {
	ledger *ledger.Ledger
	hooks  []config.Hook
	root   string
	dir    journal.Dir
	stop   context.CancelFunc
	done   chan struct{}

	// Guarded by the ledger.
	queue  chan occasion // nil once it is closed
	worked bool
}

// occasion is an event that hooks can subscribe to.
type occasion struct {
	name, spec, task, message string
	event                     []byte
}

// Start runs hooks in root on a ledger's events from now on.
func Start(l *ledger.Ledger, hooks []config.Hook, root string, dir journal.Dir) *Runner {
	ctx, stop := context.WithCancel(context.Background())
	queue := make(chan occasion, queueLimit)
	r := &Runner{ledger: l, hooks: hooks, root: root, dir: dir, stop: stop, done: make(chan struct{}), queue: queue}
	if len(hooks) > 0 {
		l.Observe(r.observe)
	}
	go func() {
		defer close(r.done)
		for o := range queue {
			// A hook tells the outside world of the event, so the event must be on disk first.
			if l.Flush(ctx) == nil {
				r.run(ctx, o)
			}
		}
	}()
	return r
}

// Close waits, for a while, for the hooks that are due.
func (r *Runner) Close() {
	r.ledger.View(func(*state.State) {
		close(r.queue)
		r.queue = nil
	})
	defer time.AfterFunc(timeLimit, r.stop).Stop()
	<-r.done
}

func (r *Runner) observe(s *state.State, e state.Event) {
	o := occasion{spec: s.Spec.Name}
	switch body := e.Body.(type) {
	case *state.BecameBusy:
		r.worked = true
	case *state.GateOpened:
		if !s.Spec.Quick {
			o.name, o.message = "gate", s.Document(body.Document).Path+" is at its gate"
		}
	case *state.ChangesProposed:
		if len(body.Tasks) > 0 && !s.Changes.Request(body.Answers[0].Request).Unattended {
			o.name, o.message = "gate", "the tasks for the requested changes are at the tasks gate"
		}
	case *state.Asked:
		if body.Kind == state.QuestionWriter && !s.Spec.Quick {
			o.name, o.message = "question", body.Text
		}
	case *state.CardLanded:
		o.name, o.task, o.message = "landed", body.Card, s.Card(body.Card).Title
	case *state.CardBlocked:
		o.name, o.task, o.message = "blocked", body.Card, body.Why
	case *state.CardHandedOver:
		o.name, o.task, o.message = "blocked", body.Card, "it is for you to do: "+s.Card(body.Card).Title
	case *state.RoundEnded:
		o.name, o.message = "reviewed", string(body.Status)
	case *state.Paused:
		o.name, o.message = "paused", body.Message
	case *state.BecameIdle:
		if r.worked && (s.Phase() == state.PhaseRun || body.Outcome != state.Waiting) {
			o.name, o.message, r.worked = "ended", string(body.Outcome), false
		}
	}
	if !slices.ContainsFunc(r.hooks, func(h config.Hook) bool { return slices.Contains(h.On, o.name) }) {
		return
	}
	o.event, _ = e.MarshalJSON() // the journal has just encoded it
	select {
	case r.queue <- o:
	default: // the hooks are a thousand events behind, or closed
	}
}

func (r *Runner) run(ctx context.Context, o occasion) {
	const messageLimit = 1000
	message := fmt.Sprintf("%.*s", messageLimit, strings.ReplaceAll(o.message, "\x00", ""))
	env := proc.Environ(nil, "FLOWGATE_EVENT="+o.name, "FLOWGATE_SPEC="+o.spec, "FLOWGATE_TASK="+o.task, "FLOWGATE_MESSAGE="+message)
	for _, hook := range r.hooks {
		if !slices.Contains(hook.On, o.name) {
			continue
		}
		ran, err := proc.Shell(ctx, hook.Run, proc.Cmd{Dir: r.root, Env: env, Stdin: bytes.NewReader(append(o.event, '\n')), Timeout: timeLimit, Owner: string(r.dir)})
		if err != nil {
			ran.Exit, ran.Output = -1, err.Error()
		}
		if ran.Exit != 0 || ran.TimedOut {
			r.log(Failure{Hook: hook.Run, Event: o.name, Exit: ran.Exit, Output: ran.Output, At: time.Now().UTC()})
		}
	}
}

// log keeps the newest failures. One that can't be logged is still no reason to stop.
func (r *Runner) log(f Failure) {
	path := r.dir.File(ErrorsFile)
	if info, err := os.Stat(path); err == nil && info.Size() > logLimit {
		_ = os.Rename(path, path+".old")
	}
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(f)
		file.Close()
	}
}
