// Package hook runs the user's own commands on a run's events. They run one at
// a time beside the run, and a failing one is logged and never stops it.
package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/state/journal"
)

// ErrorsFile is beside the journal, and has a Failure a line.
const ErrorsFile = "errors.jsonl"

// progressFile is beside the journal while hooks may be due. It holds the
// number of the last event whose hooks have run.
const progressFile = "hooks-done"

const (
	timeLimit = 30 * time.Second // for a hook, and for those left at the end together
	logLimit  = 1 << 20
)

// Failure is a hook that did not end well.
type Failure struct {
	Hook   string    `json:"hookName"`
	Event  string    `json:"event"`
	Exit   int       `json:"exitCode"`
	Output string    `json:"stderr"`
	At     time.Time `json:"timestamp"`
}

// Runner runs one spec's hooks. It reads the journal as a viewer does, so
// a hook never hears of an event that a crash would forget.
type Runner struct {
	ledger *ledger.Ledger
	hooks  []config.Hook
	root   string
	dir    journal.Dir
	masker func() func(string) string

	stopWaiting, stopHooks context.CancelFunc
	done                   chan struct{}
}

// Start runs hooks in root on a ledger's events from now on, after those that the last coordinator left unrun.
// Masker gives the function that hides the secrets in a failed hook's output.
func Start(l *ledger.Ledger, hooks []config.Hook, root string, dir journal.Dir, masker func() func(string) string) *Runner {
	if len(hooks) == 0 {
		_ = os.Remove(dir.File(progressFile)) // there usually is none
		return nil
	}
	r := &Runner{ledger: l, hooks: hooks, root: root, dir: dir, masker: masker, done: make(chan struct{})}
	after := ledger.Read(l, func(s *state.State) int { return s.Seq })
	progress, _ := os.ReadFile(dir.File(progressFile))
	if seq, err := strconv.Atoi(string(progress)); err == nil {
		after = min(after, seq)
	}
	r.saveProgress(after)
	var waiting, running context.Context
	waiting, r.stopWaiting = context.WithCancel(context.Background())
	running, r.stopHooks = context.WithCancel(context.Background())
	go func() {
		defer close(r.done)
		if err := r.follow(waiting, running, after); errors.Is(err, context.Canceled) && running.Err() == nil {
			_ = os.Remove(dir.File(progressFile)) // if it stays, the next coordinator finds nothing due
		}
	}()
	return r
}

// Close waits, for a while, for the hooks that are due. It leaves the rest to the next coordinator.
func (r *Runner) Close() {
	if r == nil {
		return
	}
	_ = r.ledger.Flush(context.Background()) // the coordinator reports this error when it closes the ledger
	r.stopWaiting()
	defer time.AfterFunc(timeLimit, r.stopHooks).Stop()
	<-r.done
}

// follow runs the hooks of the events after some number. Once waiting has ended, it returns at the journal's end.
func (r *Runner) follow(waiting, running context.Context, after int) error {
	feed, err := ledger.Follow(r.dir, r.ledger.Await)
	if err != nil {
		return err
	}
	defer feed.Close()
	var events classifier
	for {
		batch, err := feed.Since(waiting, events.state.Seq)
		if err != nil {
			return err
		}
		for _, e := range batch {
			n, err := events.next(e)
			if err != nil {
				return err
			}
			hooks := r.subscribedTo(n.name)
			if len(hooks) == 0 || e.Seq <= after {
				continue
			}
			if r.run(running, hooks, n); running.Err() != nil {
				return running.Err()
			}
			r.saveProgress(e.Seq)
		}
	}
}

// saveProgress ignores a failure, which at worst makes a hook run twice after a crash, or not at all.
func (r *Runner) saveProgress(seq int) {
	_ = renameio.WriteFile(r.dir.File(progressFile), []byte(strconv.Itoa(seq)), 0o600)
}

func (r *Runner) subscribedTo(name string) (hooks []config.Hook) {
	for _, hook := range r.hooks {
		if slices.Contains(hook.On, name) {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

func (r *Runner) run(ctx context.Context, hooks []config.Hook, n notification) {
	const messageLimit = 1000
	message := fmt.Sprintf("%.*s", messageLimit, strings.ReplaceAll(n.message, "\x00", ""))
	env := proc.Environ(nil, "FLOWGATE_EVENT="+n.name, "FLOWGATE_SPEC="+n.spec, "FLOWGATE_TASK="+n.task, "FLOWGATE_MESSAGE="+message)
	event, _ := n.event.MarshalJSON() // the journal has encoded it before
	for _, hook := range hooks {
		ran, err := proc.Shell(ctx, hook.Run, proc.Cmd{Dir: r.root, Env: env, Stdin: bytes.NewReader(append(event, '\n')), Timeout: timeLimit, Owner: string(r.dir)})
		if err != nil {
			ran.Exit, ran.Output = -1, err.Error()
		}
		if ran.Exit != 0 || ran.TimedOut {
			r.log(Failure{Hook: hook.Run, Event: n.name, Exit: ran.Exit, Output: r.masker()(ran.Output), At: time.Now().UTC()})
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
