package agent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"flowgate/flow/proc"
	"flowgate/spec/skill"
	"flowgate/state"
)

const (
	defaultTimeout = 30 * time.Minute
	defaultIdle    = 10 * time.Minute
	// exitGrace is how long a program that has given its result may take to exit by itself.
	exitGrace = time.Second
	// maxRunning bounds the tools remembered as running.
	maxRunning = 256
)

// turn is one agent call in progress. An adapter reads the program's output into it,
// holding mu. The turn applies the time limits, stops the program and makes the result.
type turn struct {
	Call
	program program
	stop    context.CancelFunc
	stderr  proc.Excerpt
	skills  []skill.Skill
	// writable is proc.Cmd.Writable for the program.
	writable []string

	mu            sync.Mutex
	live          throttle
	message       message
	running       map[string]bool // tools, by id
	sawSignal     bool            // a command agent's output so far ends with its role's signal
	modelAnswered bool            // the model has said something, or used a tool
	refused       string          // a tool that was denied
	outcome       Outcome         // empty until the program has said how the call ended
	cause         string
	retryAt       time.Time
	usage         state.Usage
}

func (p program) begin(c Call) *turn {
	c.Timeout, c.Idle = cmp.Or(c.Timeout, defaultTimeout), cmp.Or(c.Idle, defaultIdle)
	if c.access() == writesOutput {
		_ = os.MkdirAll(filepath.Dir(c.Output), 0o755) // if this fails, the call ends with no document
	}
	if c.access() == builds {
		makeFolders(p.Writable)
	}
	p.Model = cmp.Or(c.Model, p.Model)
	t := &turn{Call: c, program: p, writable: p.programWritable(c), running: map[string]bool{}}
	if c.Checkout != "" {
		t.skills = Skills(c.Checkout, p.Env)
	}
	return t
}

// launch is how an adapter wants its program run.
type launch struct {
	args, env []string // env adds to the agent's
	stdin     io.Reader
	stdout    io.WriteCloser // written and closed under mu
	stderr    io.Writer
	// readExit, if set, is called under mu once the program has gone. It may read
	// more from the exit status than the usual rules do.
	readExit func(exit int)
	// usageFromFile, if set, returns the usage so far, for a program whose output
	// has it only at the end. It is not called under mu.
	usageFromFile func() state.Usage
}

func (t *turn) run(ctx context.Context, l launch) Result {
	running, stop := context.WithCancel(ctx)
	t.stop = stop
	env := proc.Environ(t.program.Env, append(slices.Concat(t.Env, l.env),
		"FLOWGATE_ROLE="+string(t.Role), "FLOWGATE_SPEC="+t.Spec, "FLOWGATE_TASK="+t.Task, "FLOWGATE_OUTPUT="+t.Output)...)
	if t.writable != nil {
		env = append(env, ConfinedEnv(t.program.Env, t.Dir)...)
	}
	stderr := io.Writer(&t.stderr)
	if l.stderr != nil {
		stderr = io.MultiWriter(stderr, lockedWriter{&t.mu, l.stderr})
	}
	var meter sync.WaitGroup
	if t.OnUsage != nil {
		meter.Go(func() { t.reportUsage(running, l.usageFromFile) })
	}
	res, err := proc.Run(running, proc.Cmd{
		Args: l.args, Dir: t.Dir, Env: env, Stdin: l.stdin, Stdout: lockedWriter{&t.mu, l.stdout}, Stderr: stderr,
		Timeout: t.Timeout, Idle: t.Idle, IdleLimit: t.idleLimit, Writable: t.writable, Owner: t.Owner, Scope: t.Scope,
	})
	stop()
	meter.Wait()

	t.mu.Lock()
	defer t.mu.Unlock()
	l.stdout.Close()
	if (ctx.Err() != nil || res.TimedOut) && (t.outcome == Interrupted || t.outcome == Failed) {
		t.outcome, t.cause = "", "" // the program's own report is only the effect of our stopping it
	}
	switch {
	case t.outcome != "":
	case ctx.Err() != nil:
		t.outcome = Interrupted
	case res.TimedOut:
		t.timedOut(res.Idled)
	case err != nil:
		t.outcome, t.cause = Missing, err.Error()
	default:
		t.exited(res.Exit, l.readExit)
	}
	if (t.outcome == Missing && err != nil) || (t.outcome == Failed && res.Exit >= 126) {
		if absent := t.program.checkInstalled(ctx); absent != nil {
			return Result{Outcome: Missing, Silent: true, Detail: absent.Error()}
		}
	}
	return t.result()
}

func (t *turn) timedOut(idled bool) {
	switch {
	case t.sawSignal:
		t.outcome = Done
	case idled:
		t.outcome, t.cause = TimedOut, fmt.Sprintf("it did nothing for %s", t.Idle)
	default:
		t.outcome, t.cause = TimedOut, fmt.Sprintf("it was still going after %s", t.Timeout)
	}
}

// exited sets the outcome for a program that ended without a final event.
func (t *turn) exited(exit int, readExit func(int)) {
	t.outcome, t.cause = Failed, fmt.Sprintf("%s\nit exited with status %d", lastLines(t.stderr.String()), exit)
	if exit == 128+int(syscall.SIGINT) || exit == 128+int(syscall.SIGTERM) {
		t.outcome = Interrupted
	}
	if readExit != nil {
		readExit(exit)
	}
}

func (t *turn) result() Result {
	if t.outcome == Done && t.refused != "" {
		t.outcome, t.cause = Denied, t.refused
	}
	r := Result{Outcome: t.outcome, Message: t.message.String(), Detail: t.program.explain(t.outcome, t.cause), Usage: t.usage}
	r.Silent = !t.modelAnswered && t.outcome != Done && t.outcome != Denied
	if r.FailedToStart() && t.outcome != Missing {
		r.Detail = t.program.explain(Missing, "its model never answered: "+t.cause)
	}
	if t.outcome == RateLimited {
		r.RetryAt = t.retryAt
	}
	t.OnLine = nil
	return r
}

// finish records how the call ended. A program that then lingers is stopped.
func (t *turn) finish(o Outcome, cause string) {
	if t.outcome == "" {
		time.AfterFunc(exitGrace, t.stop)
	}
	t.outcome, t.cause = o, cause
}

// idleLimit is how long the program may be idle from now on. A running tool may be silent for as
// long as the call may last.
func (t *turn) idleLimit() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case len(t.running) > 0:
		return 0
	case t.sawSignal:
		return min(t.Idle, signalGrace)
	}
	return t.Idle
}

func (t *turn) toolStarted(id string) {
	t.modelAnswered = true
	if len(t.running) < maxRunning {
		t.running[clip(id)] = true
	}
}

// say records a whole message. The last one of a call is its final message.
func (t *turn) say(text string) {
	t.modelAnswered = true
	t.message.reset()
	t.message.add(text)
	t.showText(text)
}

type lockedWriter struct {
	mu *sync.Mutex
	to io.Writer
}

func (g lockedWriter) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.to.Write(p)
}
