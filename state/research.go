package state

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Skill is an installed skill that matched the goal.
type Skill struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Path        string   `json:"path"`
	Keywords    []string `json:"keywords"`
	Pass        string   `json:"pass"` // "start" or "post-research"

	Used bool `json:"-"` // an agent has opened it
}

// noteSkillsUsed marks the skills that an agent's tools opened, by name or by path.
func (s *State) noteSkillsUsed(lines []Line) {
	for i, skill := range s.Skills {
		s.Skills[i].Used = skill.Used || slices.ContainsFunc(lines, func(l Line) bool {
			return l.Tool == "Skill" && l.Text == skill.Name || (l.Tool == "Read" || l.Tool == "Run") && strings.Contains(l.Text, skill.Path)
		})
	}
}

// SkillsMatched adds the skills that one pass of discovery found.
type SkillsMatched struct {
	Skills []Skill `json:"skills"`
}

func (e *SkillsMatched) apply(s *State, _ time.Time) error {
	s.Skills = append(s.Skills, e.Skills...)
	return nil
}

// Topic is one agent's part of the research.
type Topic struct {
	Name     string   `json:"name"`
	Focus    string   `json:"focus"`
	Sections []string `json:"sections"`
	Web      bool     `json:"web,omitzero"`
	Early    bool     `json:"early,omitzero"` // needs no answer from the interview

	Chosen time.Time `json:"-"` // tells it from an earlier topic of the same name
	Done   bool      `json:"-"`
	Text   string    `json:"-"` // empty when it is done: the part is missing
}

// Topic finds a research topic by name, or returns nil.
func (s *State) Topic(name string) *Topic {
	return find(s.Topics, func(t *Topic) bool { return t.Name == name })
}

// TopicsChosen sets the research topics. An early topic is kept as it stands, and so
// is one that is chosen again, unless Restart says that its answers have changed.
type TopicsChosen struct {
	Topics  []Topic `json:"topics"`
	Restart bool    `json:"restart,omitzero"`
}

func (e *TopicsChosen) apply(s *State, at time.Time) error {
	var topics []*Topic
	for _, t := range s.Topics {
		same := func(chosen Topic) bool { return chosen.Name == t.Name && chosen.Focus == t.Focus }
		if t.Early || !e.Restart && slices.ContainsFunc(e.Topics, same) {
			topics = append(topics, t)
		}
	}
	s.Topics = topics
	for _, t := range e.Topics {
		if s.Topic(t.Name) == nil {
			t.Chosen = at
			s.Topics = append(s.Topics, &t)
		}
	}
	return nil
}

// TopicResearched ends a topic. With no Text, every try at it failed.
type TopicResearched struct {
	Topic string `json:"topic"`
	Text  string `json:"text,omitzero"`
}

func (e *TopicResearched) apply(s *State, _ time.Time) error {
	t := s.Topic(e.Topic)
	if t == nil {
		return fmt.Errorf("no topic %q", e.Topic)
	}
	t.Done, t.Text = true, e.Text
	return nil
}
