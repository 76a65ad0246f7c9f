// Package calls makes a run's agent calls and runs its commands. Every call is
// counted against the budget and streamed to the journal, and rate limits are
// waited out here, so that callers see only answers.
package calls

import (
	"context"
	"errors"
	"os"
	"time"

	"flowgate/flow/agent"
	"flowgate/flow/decide"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
	"flowgate/state/config"
)

// Caller makes the agent calls of one run.
type Caller struct {
	Ledger   *ledger.Ledger
	Settings config.Settings
	Agent    func(agent.Role) (agent.Agent, error)
	Spec     string
	Owner    string // marks every process, for the sweep after a crash
	Checkout string // the user's own
	GitDir   string
	Lanes    *lane.Pool // knows the secrets that no answer may hold
	// Conversations is the folder that keeps the conversations that a later call may resume.
	Conversations string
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

	// Resume is the id of an earlier call whose conversation to continue (see
	// state.LastCall). If that cannot be done, the call starts a new conversation,
	// so the prompt has to be enough by itself.
	Resume int
	// ReadOnly calls change nothing, whatever their role. They can only read files, and
	// they get a copy of the conversation that they resume.
	ReadOnly bool
	// Model replaces the role's own.
	Model string

	// Closing calls may go over the budget, so that a run that finished within it still gets its review.
	Closing bool
	// Optional calls return with no answer where others would wait or pause the run.
	Optional bool
}

// Answered reports whether a call ended with the agent's final message.
func Answered(r agent.Result) bool { return r.Outcome == agent.Done || r.Outcome == agent.Denied }

// Describe says what a role's agent is. If there is none, a call will say why.
func (c *Caller) Describe(role agent.Role) agent.Description {
	program, err := c.Agent(role)
	if err != nil {
		return agent.Description{}
	}
	return program.Describe()
}

// Call makes a call. An error means that no call can be made now: the context
// has ended, the budget has, or a person must fix something.
func (c *Caller) Call(ctx context.Context, r Request) (agent.Result, error) {
	program, err := c.Agent(r.Role)
	if err != nil {
		return agent.Result{}, err
	}
	for pause := 30 * time.Second; ; pause = min(2*pause, 15*time.Minute) {
		if r.Optional && c.mustWait() {
			return agent.Result{Outcome: agent.Failed}, nil
		}
		if err := c.awaitLimit(ctx); err != nil {
			return agent.Result{}, err
		}
		result, err := c.once(ctx, program, r)
		switch {
		case err != nil || r.Optional:
			return result, err
		case result.Outcome == agent.NotLoggedIn || result.Outcome == agent.NoCredit || result.Outcome == agent.Missing || result.FailedToStart():
			return result, errors.New(result.Detail)
		case result.Outcome == agent.OverBudget:
			// The next round pauses the run, unless the limit was raised or the final cost is below the estimate.
			continue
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

func (c *Caller) mustWait() bool {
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
		// Timers stop while a laptop sleeps, so look at the clock at least once a minute.
		select {
		case <-time.After(min(left, time.Minute)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Caller) once(ctx context.Context, program agent.Agent, r Request) (agent.Result, error) {
	id, err := c.begin(ctx, program.Describe(), r)
	if err != nil {
		return agent.Result{}, err
	}
	call := agent.Call{
		Role: r.Role, Spec: c.Spec, Task: r.Card, Dir: r.Lane.Dir(), Env: r.Lane.Env(), Prompt: r.Prompt,
		Output: outputPath(r), Model: r.Model, ReadOnly: r.ReadOnly || !r.Lane.Private() && r.Role != agent.Builder, Checkout: c.Checkout, GitDir: c.GitDir,
		Timeout: c.Settings.AgentTimeout, Idle: c.Settings.AgentIdle, CommandTimeout: c.Settings.CheckTimeout, Owner: c.Owner, Scope: r.Scope,
	}
	if r.Fix != "" {
		call.Task = r.Fix
	}
	c.Ledger.View(func(s *state.State) {
		call.Subproject = s.Spec.Subproject
		call.Save, call.Resume = c.conversationFiles(s, s.Call(id), r)
	})
	_ = os.Remove(call.Save) // an earlier run of this spec may have had a call with the same id
	live, mask := newStream(c.Ledger, id), c.Lanes.Masker()
	call.OnLine = func(line state.Line) {
		line.Text = mask(line.Text)
		live.add(line)
	}
	result := c.runMetered(ctx, program, call, id, !r.Closing)
	live.close()
	result.Message, result.Detail = mask(result.Message), mask(result.Detail)

	if !limited(result) {
		c.dropOlderConversations(id)
	}
	const kept = 8 << 10
	err = c.Ledger.Record(&state.CallEnded{
		Call: id, Outcome: state.CallOutcome(result.Outcome), Detail: result.Detail, Message: Tail(result.Message, kept),
		Usage: result.Usage, Resumed: result.Resumed, Refunded: limited(result) || result.FailedToStart(),
	})
	return result, errors.Join(err, ctx.Err())
}

// InLane lends a lane in some state, with no set-up, to an agent that builds nothing.
func InLane(ctx context.Context, lanes *lane.Pool, tree lane.Tree, ask func(Request) error) error {
	return lanes.With(ctx, tree, func(l lane.Lane) error { return ask(Request{Lane: l}) })
}
