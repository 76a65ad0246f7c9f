// Package calls makes a run's agent calls and runs its commands. Every call is
// counted against the budget and streamed to the journal, and rate limits are
// waited out here, so that callers see only answers.
package calls

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"flowgate/flow/agent"
	"flowgate/flow/decide"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
	"flowgate/state/config"
)

// ErrOverspent says that a call was not made, and the run is paused for its budget.
var ErrOverspent = errors.New("the budget is used up")

// Caller makes the agent calls of one run.
type Caller struct {
	Ledger   *ledger.Ledger
	Settings config.Settings
	Agent    func(agent.Role) (agent.Agent, error)
	Spec     string
	Owner    string // marks every process, for the sweep after a crash
	GitDir   string
}

// Request is one thing to ask of an agent.
type Request struct {
	Role   agent.Role
	Lane   lane.Lane
	Prompt string
	Output string // the file that it answers with, from the top of the lane
	Scope  *proc.Scope

	// What the call is for.
	Label, Card, Fix string
	Review           int
	Inquiry          int
	Ahead            state.Phase // the document that it drafts before its turn

	// Closing calls may pass the budget: a run that finished within it gets its review.
	Closing bool
	// Optional calls are given up, with no answer, sooner than wait or pause.
	Optional bool
}

// Answered reports whether a call ended with the agent's own last word.
func Answered(r agent.Result) bool { return r.Outcome == agent.Done || r.Outcome == agent.Denied }

// Call makes a call. An error means that no call can be made now: the context
// has ended, the budget has, or a person must mend something.
func (c *Caller) Call(ctx context.Context, r Request) (agent.Result, error) {
	program, err := c.Agent(r.Role)
	if err != nil {
		return agent.Result{}, err
	}
	for pause := 30 * time.Second; ; pause = min(2*pause, 15*time.Minute) {
		if r.Optional && c.hindered() {
			return agent.Result{Outcome: agent.Failed}, nil
		}
		if err := c.awaitLimit(ctx); err != nil {
			return agent.Result{}, err
		}
		result, err := c.once(ctx, program, r)
		switch {
		case err != nil || r.Optional:
			return result, err
		case result.Outcome == agent.NotLoggedIn || result.Outcome == agent.NoCredit || result.Outcome == agent.Missing:
			return result, errors.New(result.Detail)
		case !limited(result):
			return result, nil
		}
		until := result.RetryAt
		if !until.After(time.Now()) {
			until = time.Now().Add(pause)
		}
		if err := c.Ledger.Record(&state.RateLimited{Until: until, Why: result.Detail}); err != nil {
			return result, err
		}
	}
}

func limited(r agent.Result) bool {
	return r.Outcome == agent.RateLimited || r.Outcome == agent.Overloaded
}

func (c *Caller) hindered() bool {
	return ledger.Read(c.Ledger, func(s *state.State) bool { return decide.Overspent(s) != "" || limitLeft(s) > 0 })
}

func limitLeft(s *state.State) time.Duration {
	if s.Limited == nil {
		return 0
	}
	return time.Until(s.Limited.Until)
}

func (c *Caller) awaitLimit(ctx context.Context) error {
	for {
		left := ledger.Read(c.Ledger, limitLeft)
		if left <= 0 {
			return ctx.Err()
		}
		// Timers stand still while a laptop sleeps, and the limit's clock does not.
		select {
		case <-time.After(min(left, time.Minute)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Caller) once(ctx context.Context, program agent.Agent, r Request) (agent.Result, error) {
	id, err := c.begin(program, r)
	if err != nil {
		return agent.Result{}, err
	}
	call := agent.Call{
		Role: r.Role, Spec: c.Spec, Task: r.Card, Dir: r.Lane.Dir(), Env: r.Lane.Env(), Prompt: r.Prompt,
		ReadOnly: r.Lane.InPlace() && r.Role != agent.Builder, GitDir: c.GitDir,
		Timeout: c.Settings.AgentTimeout, Idle: c.Settings.AgentIdle, Owner: c.Owner, Scope: r.Scope,
	}
	if r.Fix != "" {
		call.Task = r.Fix
	}
	call.Output, call.Skills = outputPath(r), ledger.Read(c.Ledger, skillFolders)
	live := newStream(c.Ledger, id)
	call.OnLine = live.add
	result := program.Run(ctx, call)
	live.close()

	const kept = 8 << 10
	err = c.Ledger.Record(&state.CallEnded{
		Call: id, Outcome: state.CallOutcome(result.Outcome), Detail: result.Detail, Message: Tail(result.Message, kept), Refunded: limited(result),
		Usage: result.Usage,
	})
	return result, errors.Join(err, ctx.Err())
}

// skillFolders lists the matched skills that are the user's or a plugin's, which no lane holds.
func skillFolders(s *state.State) (dirs []string) {
	for _, skill := range s.Skills {
		if filepath.IsAbs(skill.Path) {
			dirs = append(dirs, filepath.Dir(skill.Path))
		}
	}
	return dirs
}

// begin takes a call from the budget, or pauses the run.
func (c *Caller) begin(program agent.Agent, r Request) (id int, err error) {
	name := program.Describe().Name
	err = c.Ledger.Update(func(tx *ledger.Tx) error {
		if why := decide.Overspent(tx.State); why != "" && !r.Closing && !r.Optional {
			if tx.Pause == nil {
				tx.Record(&state.Paused{Reason: state.PausedBudget, Message: why})
			}
			return ErrOverspent
		}
		id = len(tx.Calls) + 1
		tx.Record(&state.CallStarted{
			ID: id, Role: string(r.Role), Label: r.Label, Card: r.Card, Fix: r.Fix, Review: r.Review, Inquiry: r.Inquiry, Ahead: r.Ahead,
			Agent: name, PromptBytes: len(r.Prompt),
		})
		return nil
	})
	return id, err
}

// InLane lends a lane in some state, with no set-up, to an agent that builds nothing.
func InLane(ctx context.Context, lanes *lane.Pool, tree lane.Tree, ask func(Request) error) error {
	return lanes.With(ctx, tree, func(l lane.Lane) error { return ask(Request{Lane: l}) })
}
