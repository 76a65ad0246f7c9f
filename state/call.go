package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// CallOutcome is how an agent call ended: one of package agent's outcomes.
type CallOutcome string

// The outcomes that the fold and its readers tell apart.
const (
	CallDone        CallOutcome = "done"
	CallInterrupted CallOutcome = "interrupted"
	CallOverBudget  CallOutcome = "over-budget"
)

// Call is one run of an agent.
type Call struct {
	CallStarted
	Phase      Phase
	Started    time.Time
	LastOutput time.Time // its last output
	Ended      time.Time // zero while it runs
	Outcome    CallOutcome
	Detail     string
	Usage      Usage // while it runs, the latest that is known
	Resumed    bool
	Refunded   bool
	Lines      []Line // the end of its output; an old call's may be gone altogether
	Dropped    int    // lines before those
}

// Line is a line of an agent's live output.
type Line struct {
	Kind string `json:"kind"`          // text, tool, result or error
	Tool string `json:"tool,omitzero"` // Read, Edit, Run, …
	Text string `json:"text"`
}

// Usage is what an agent reported of a call's cost.
type Usage struct {
	Input  int     `json:"input,omitzero"`
	Output int     `json:"output,omitzero"`
	Cached int     `json:"cached,omitzero"`
	USD    float64 `json:"usd,omitzero"`
}

// Tokens counts all that was read, from the cache or not, and written.
func (u Usage) Tokens() int { return u.Input + u.Cached + u.Output }

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.Output += other.Output
	u.Cached += other.Cached
	u.USD += other.USD
}

// Spend is what counts against the budget.
type Spend struct {
	Calls int `json:"calls"`
	Usage
}

// Running returns the calls that have not ended.
func (s *State) Running() []*Call {
	var running []*Call
	for _, call := range s.Calls[s.retained.ended:] {
		if call.Ended.IsZero() {
			running = append(running, call)
		}
	}
	return running
}

// Call finds a call by its id, or returns nil.
func (s *State) Call(id int) *Call {
	if id < 1 || id > len(s.Calls) {
		return nil
	}
	return s.Calls[id-1]
}

// LastCall returns the id of the latest call in which a role worked on a card, or
// on what a label names, such as a document's file. It is zero if there is none.
func (s *State) LastCall(role, card, label string) int {
	for _, call := range slices.Backward(s.Calls) {
		if call.Role == role && call.Card == card && call.Label == label && !call.Ended.IsZero() && !call.ReadOnly && !call.Refunded {
			return call.ID
		}
	}
	return 0
}

// CallStarted is recorded before the agent starts, so no crash gives a call back.
type CallStarted struct {
	ID          int    `json:"id"`
	Role        string `json:"role"`
	Label       string `json:"label,omitzero"` // what it is for, where no card or review says so
	Card        string `json:"card,omitzero"`
	Fix         string `json:"fix,omitzero"`
	Review      int    `json:"review,omitzero"`
	Ahead       Phase  `json:"ahead,omitzero"` // the document that it drafts before its turn
	Inquiry     int    `json:"inquiry,omitzero"`
	Agent       string `json:"agent"`
	Model       string `json:"model,omitzero"`     // if it is not the role's own
	ReadOnly    bool   `json:"read_only,omitzero"` // it only answers a question
	PromptBytes int    `json:"prompt_bytes"`
}

func (e *CallStarted) apply(s *State, at time.Time) error {
	if e.ID != len(s.Calls)+1 {
		return fmt.Errorf("call %d follows call %d", e.ID, len(s.Calls))
	}
	s.Calls = append(s.Calls, &Call{CallStarted: *e, Phase: cmp.Or(e.Ahead, s.Phase()), Started: at, LastOutput: at})
	s.Spent.Calls++
	if card := s.Card(e.Card); card != nil {
		card.Calls = append(card.Calls, e.ID)
		if step, ok := stepOfRole[e.Role]; ok {
			card.enter(step, at)
		}
	}
	if inquiry := s.Inquiry(e.Inquiry); inquiry != nil {
		inquiry.Call = e.ID
	}
	if review := s.Review(e.Review); review != nil {
		review.Calls = append(review.Calls, e.ID)
	}
	if merge := s.Pull.Merge; merge != nil && e.Label == merge.CallLabel() {
		s.Pull.LastMerge.Calls = append(s.Pull.LastMerge.Calls, e.ID)
	}
	return nil
}

var stepOfRole = map[string]Step{"builder": StepBuild, "evaluator": StepEvaluate, "planner": StepSplit}

// CallOutput carries live output. Skipped counts lines left out under a flood.
type CallOutput struct {
	Call    int    `json:"call"`
	Lines   []Line `json:"lines"`
	Skipped int    `json:"skipped,omitzero"`
}

func (e *CallOutput) apply(s *State, at time.Time) error {
	const kept = 2000
	call := s.Call(e.Call)
	if call == nil {
		return fmt.Errorf("no call %d", e.Call)
	}
	call.LastOutput, call.Lines = at, append(call.Lines, e.Lines...)
	call.Dropped += e.Skipped
	s.noteSkillsUsed(e.Lines)
	if extra := len(call.Lines) - kept; extra > kept/4 {
		call.Lines, call.Dropped = slices.Clone(call.Lines[extra:]), call.Dropped+extra
	}
	return nil
}

// CallSpent gives all that a running call has used so far. It counts against the
// budget until a later CallSpent or the call's end replaces it.
type CallSpent struct {
	Call  int   `json:"call"`
	Usage Usage `json:"usage"`
}

func (e *CallSpent) apply(s *State, _ time.Time) error {
	call := s.Call(e.Call)
	if call == nil {
		return fmt.Errorf("no call %d", e.Call)
	}
	s.setUsage(call, e.Usage)
	return nil
}

// setUsage replaces a call's usage, and its share of what the run has spent.
func (s *State) setUsage(call *Call, usage Usage) {
	old := call.Usage
	s.Spent.Add(Usage{Input: -old.Input, Output: -old.Output, Cached: -old.Cached, USD: -old.USD})
	s.Spent.Add(usage)
	call.Usage = usage
}

// CallEnded closes a call. One that met a rate limit, or never reached a model, is Refunded to the budget.
type CallEnded struct {
	Call     int         `json:"call"`
	Outcome  CallOutcome `json:"outcome"`
	Detail   string      `json:"detail,omitzero"`
	Message  string      `json:"message,omitzero"` // the end of the final message
	Usage    Usage       `json:"usage,omitzero"`
	Resumed  bool        `json:"resumed,omitzero"` // it continued an earlier call's conversation
	Refunded bool        `json:"refunded,omitzero"`
}

func (e *CallEnded) apply(s *State, at time.Time) error {
	call := s.Call(e.Call)
	if call == nil {
		return fmt.Errorf("no call %d", e.Call)
	}
	call.Ended, call.Outcome, call.Detail = at, e.Outcome, e.Detail
	call.Resumed, call.Refunded = e.Resumed, e.Refunded
	s.setUsage(call, e.Usage)
	if e.Refunded {
		s.Spent.Calls--
	}
	s.retainCall(call)
	return nil
}

// RateLimited holds every agent call back until a time.
type RateLimited struct {
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
}

func (e *RateLimited) apply(s *State, _ time.Time) error {
	s.Limited = e
	return nil
}
