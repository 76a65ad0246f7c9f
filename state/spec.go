package state

import (
	"errors"
	"time"

	"flowgate/state/config"
)

// Phase is a stage on the way from goal to commits. The phases that end at a
// gate also name their document.
type Phase string

// The phases, in order. An epic has only PhaseEpic.
const (
	PhaseInterview    Phase = "interview"
	PhaseResearch     Phase = "research"
	PhaseRequirements Phase = "requirements"
	PhaseDesign       Phase = "design"
	PhaseTasks        Phase = "tasks"
	PhaseRun          Phase = "run"
	PhaseEpic         Phase = "epic"
)

// Spec is what was fixed when the work began. Paths are relative to Root, but
// for a plan that is outside the repository.
type Spec struct {
	Name       string   `json:"name"`
	Goal       string   `json:"goal"`
	Root       string   `json:"root"`                // the checkout
	Dir        string   `json:"dir"`                 // holds the state file, progress notes and cards
	Subproject string   `json:"subproject,omitzero"` // the folder that the plan's paths and commands belong to; empty for the root
	Branch     string   `json:"branch"`
	Base       string   `json:"base"`          // the branch's commit at the start
	From       string   `json:"from,omitzero"` // the branch that Branch was made from, if we made it
	Issue      *Issue   `json:"issue,omitzero"`
	Gates      []Gate   `json:"gates"`
	Foreign    bool     `json:"foreign,omitzero"` // an existing plan file, run without being copied
	Source     Source   `json:"source,omitzero"`
	Epic       string   `json:"epic,omitzero"` // the epic that this spec is part of
	TasksSize  string   `json:"tasks_size,omitzero"`
	Quick      bool     `json:"quick,omitzero"`
	CommitSpec bool     `json:"commit_spec,omitzero"`
	InPlace    bool     `json:"in_place,omitzero"`
	Push       bool     `json:"push,omitzero"`
	Demo       bool     `json:"demo,omitzero"`   // the agent is a replay
	Unseen     []string `json:"unseen,omitzero"` // uncommitted changes, which agents don't see
}

// Publishable reports whether the spec's branch may be pushed and get a pull request.
// The demo's may not, because its repository is a temporary one.
func (s Spec) Publishable() bool { return !s.Demo }

// Source is a document in no known plan format, which the planner turns into the
// spec's plan. It is never written to.
type Source struct {
	Path string `json:"path"`
	Hash string `json:"hash"` // of its text when the spec began
}

// Gate names a document that needs approval.
type Gate struct {
	Phase Phase  `json:"phase"`
	Path  string `json:"path"`
}

// Phase is where the spec stands: the first step that it has not finished.
func (s *State) Phase() Phase {
	if !s.Interview.Over {
		return PhaseInterview
	}
	if d := s.Current(); d != nil {
		return d.Phase
	}
	if s.Document(PhaseEpic) != nil {
		return PhaseEpic
	}
	return PhaseRun
}

// SpecStarted opens every journal.
type SpecStarted struct {
	Spec
	Learnings []string `json:"learnings,omitzero"` // from the notes of an adopted spec
}

func (e *SpecStarted) apply(s *State, _ time.Time) error {
	if s.Spec.Name != "" {
		return errors.New("the spec has started already")
	}
	s.Spec = e.Spec
	for _, text := range e.Learnings {
		s.Learnings = append(s.Learnings, Learning{Text: text})
	}
	for _, gate := range e.Gates {
		s.Documents = append(s.Documents, &Document{Gate: gate, Status: DocumentPending})
	}
	return nil
}

// Configured keeps the flags of a start or a run for the resumes after it.
type Configured struct {
	Flags      config.Flags `json:"flags,omitzero"`
	Root       string       `json:"root"`
	InPlace    bool         `json:"in_place,omitzero"`
	Push       bool         `json:"push,omitzero"`
	CommitSpec bool         `json:"commit_spec,omitzero"`
}

func (e *Configured) apply(s *State, _ time.Time) error {
	s.Flags, s.Spec.Root = e.Flags, e.Root
	s.Spec.InPlace, s.Spec.Push, s.Spec.CommitSpec = e.InPlace, e.Push, e.CommitSpec
	return nil
}
