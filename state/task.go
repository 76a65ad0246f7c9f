package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// TaskKind marks the tasks that are not simply built and checked.
type TaskKind string

// The kinds that the coordinator treats specially.
const (
	KindVerify   TaskKind = "verify"   // a checkpoint: checked, not built
	KindReality  TaskKind = "reality"  // the checkpoint that reruns a bug's reproduction
	KindRed      TaskKind = "red"      // its test must fail
	KindDelivery TaskKind = "delivery" // left for a person
)

// Task is one entry of the approved plan.
type Task struct {
	Key      string   `json:"key"` // its id, made unique
	Title    string   `json:"title"`
	Kind     TaskKind `json:"kind,omitzero"`
	Phase    int      `json:"phase,omitzero"` // an index into State.Phases
	Block    string   `json:"block"`          // its text in the plan
	Ticked   bool     `json:"ticked,omitzero"`
	Files    []string `json:"files,omitzero"`
	Cites    []string `json:"cites,omitzero"`  // requirement ids
	Design   []string `json:"design,omitzero"` // design sections
	DoneWhen string   `json:"done_when,omitzero"`
	Check    Check    `json:"check,omitzero"`
	Subject  string   `json:"subject,omitzero"` // of its commit
	NoCommit bool     `json:"no_commit,omitzero"`

	// A task waits for Depends, and for every task listed before From.
	Depends []string `json:"depends,omitzero"`
	From    string   `json:"from,omitzero"`
	// The tasks of a Group run one after another in one lane. One with Hold
	// lands with the next; processes of one that Serves last as long as the group.
	Group  string `json:"group"`
	Hold   bool   `json:"hold,omitzero"`
	Serves bool   `json:"serves,omitzero"`
}

// Check is a task's Verify line.
type Check struct {
	Text    string `json:"text,omitzero"`
	Command string `json:"command,omitzero"` // what the coordinator runs, if anything
	Judged  bool   `json:"judged,omitzero"`  // an evaluator decides, not the exit status
	Why     string `json:"why,omitzero"`
}

// Checkpoint reports whether the task is only checked, with no builder.
func (t *Task) Checkpoint() bool { return t.Kind == KindVerify || t.Kind == KindReality }

// Origin says how a task that the approved plan lacks came to be. Exactly one
// of Parent, Asker and Review is set.
type Origin struct {
	After  string `json:"after,omitzero"`  // the task that it follows in the plan
	Parent string `json:"parent,omitzero"` // the card that was split
	Asker  string `json:"asker,omitzero"`  // the card whose builder asked for a follow-up
	Review int    `json:"review,omitzero"` // the review whose finding it fixes
}

// Card finds a card by its task's key, or returns nil.
func (s *State) Card(key string) *Card {
	if i, ok := s.index[key]; ok {
		return s.Cards[i]
	}
	return nil
}

// Owner finds a card by its own id, or by that of one of its fixes, or returns nil.
func (s *State) Owner(id string) *Card {
	if card := s.Card(id); card != nil {
		return card
	}
	return find(s.Cards, func(c *Card) bool {
		return slices.ContainsFunc(c.Fixes, func(f *Fix) bool { return f.ID == id })
	})
}

// WorkLeft reports whether any card is not yet settled.
func (s *State) WorkLeft() bool {
	return slices.ContainsFunc(s.Cards, func(c *Card) bool { return !c.Settled() })
}

// Place is a card's index in Cards, or -1.
func (s *State) Place(key string) int {
	if i, ok := s.index[key]; ok {
		return i
	}
	return -1
}

// PhaseTitle names one of the plan's phases.
func (s *State) PhaseTitle(phase int) string {
	if 0 <= phase && phase < len(s.Phases) && s.Phases[phase] != "" {
		return s.Phases[phase]
	}
	return fmt.Sprintf("phase %d", phase+1)
}

// Group returns the keys of the cards that share a lane, in plan order.
func (s *State) Group(group string) []string { return s.groups[group] }

func (s *State) reindex(from int) {
	for i := from; i < len(s.Cards); i++ {
		s.index[s.Cards[i].Key] = i
	}
}

// insert puts an added card after the task that its Origin names, or last in its phase.
func (s *State) insert(card *Card) {
	at := s.Place(card.Origin.After) + 1
	if at == 0 {
		for at = len(s.Cards); at > 0 && s.Cards[at-1].Phase > card.Phase; {
			at--
		}
	}
	s.Cards = slices.Insert(s.Cards, at, card)
	s.reindex(at)
	s.groups[card.Group] = append(s.groups[card.Group], card.Key)
	slices.SortFunc(s.groups[card.Group], func(a, b string) int { return s.index[a] - s.index[b] })
}

// TaskAdded adds a task to a running plan.
type TaskAdded struct {
	Task   Task   `json:"task"`
	Origin Origin `json:"origin"`
}

func (e *TaskAdded) apply(s *State, _ time.Time) error {
	if s.index == nil || s.Card(e.Task.Key) != nil {
		return fmt.Errorf("task %s cannot be added", e.Task.Key)
	}
	s.insert(&Card{Task: e.Task, Status: Drafting, Origin: &e.Origin})
	if asker := s.Card(e.Origin.Asker); asker != nil {
		asker.FixesUsed++
	}
	return nil
}

// CommitSubject is the first line of the task's commit.
func (t *Task) CommitSubject() string { return cmp.Or(t.Subject, t.Title, "Task "+t.Key) }
