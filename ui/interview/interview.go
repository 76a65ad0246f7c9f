// Package interview is the screen on which a person answers questions: the
// interview's, and those that a writer asks later.
package interview

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
)

type screen struct {
	c       *kit.Context
	drafts  map[int]*draft // by question
	sending map[int]string // answers that the journal has yet to show
	back    int            // the earlier question that is open again, or 0

	top      int   // the first line in view
	scrolled bool  // a person chose top, so the cursor may be out of view
	rows     []int // for each line in view, the choice on it, or -1
}

// draft is an answer in the making.
type draft struct {
	choice int // an option, or one past the last for free text
	input  *kit.Input
}

// New makes the screen.
func New(c *kit.Context) kit.Screen {
	return &screen{c: c, drafts: map[int]*draft{}, sending: map[int]string{}}
}

// answer is a question's answer. One that is on its way counts, so that keys
// typed ahead reach the next question.
func (s *screen) answer(q *state.Question) (string, bool) {
	if words, ok := s.sending[q.ID]; ok {
		return words, true
	}
	if q.Reply != nil {
		return q.Reply.Text, true
	}
	return "", false
}

// question is the one on show, or nil during a wait.
func (s *screen) question() *state.Question {
	if q := s.c.State.Question(s.back); q != nil && !s.c.State.Interview.Over {
		return q
	}
	for _, q := range s.c.State.Questions {
		if _, answered := s.answer(q); !answered {
			return q
		}
	}
	return nil
}

func (s *screen) draft(q *state.Question) *draft {
	if d := s.drafts[q.ID]; d != nil {
		return d
	}
	d := &draft{choice: max(0, min(q.Recommended, len(q.Options))), input: kit.NewInput("Type your answer", true)}
	if len(q.Options) > 0 {
		d.input.Placeholder = "Something else…"
	}
	if words, answered := s.answer(q); answered {
		if d.choice = slices.IndexFunc(q.Options, func(o state.Option) bool { return o.Text == words }); d.choice < 0 {
			d.choice = len(q.Options)
			d.input.Set(words)
		}
	}
	s.drafts[q.ID] = d
	return d
}

func (s *screen) Typing() bool {
	q := s.question()
	return q != nil && !s.c.ReadOnly && s.draft(q).choice == len(q.Options)
}

func (s *screen) Blank() bool {
	if s.Typing() {
		return s.draft(s.question()).input.Value() == ""
	}
	return s.question() != nil || s.interviewing()
}

func (s *screen) interviewing() bool { return !s.c.State.Interview.Over }

func (s *screen) Animated() bool { return s.question() == nil && s.interviewing() && s.c.State.Busy }

func (s *screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		for _, event := range msg.Events {
			if answered, ok := event.Body.(*state.Answered); ok {
				delete(s.sending, answered.Question)
			}
		}
	case kit.Sent:
		if msg.Command.Verb == control.Answer && msg.Err != nil {
			delete(s.sending, msg.Command.ID)
			s.show(msg.Command.ID)
		}
	case tea.KeyMsg:
		return s.typeKey(msg)
	case tea.MouseMsg:
		return s.mouse(msg)
	}
	return nil
}

// typeKey gives a key to the free text, which any letter begins.
func (s *screen) typeKey(key tea.KeyMsg) tea.Cmd {
	q := s.question()
	if q == nil || !s.Typing() && !kit.Printable(key) {
		return nil
	}
	if s.c.ReadOnly {
		return kit.Fail(control.ErrReadOnly)
	}
	if n := slices.Index(digits, key.String()); n >= 0 && !s.Typing() {
		s.choose(n)
		return nil
	}
	s.choose(len(q.Options))
	s.draft(q).input.Press(key)
	return nil
}

var digits = []string{"1", "2", "3", "4", "5", "6", "7", "8", "9"}

// mouse selects the choice under a click, and answers with it on the second.
func (s *screen) mouse(mouse tea.MouseMsg) tea.Cmd {
	if turn := kit.Wheel(mouse); turn != 0 {
		s.scroll(kit.WheelRows * turn)
	}
	q := s.question()
	if q == nil || !kit.Clicked(mouse) || mouse.Y >= len(s.rows) || s.rows[mouse.Y] < 0 {
		return nil
	}
	if choice := s.rows[mouse.Y]; choice != s.draft(q).choice || choice == len(q.Options) {
		s.choose(choice)
		return nil
	}
	return s.submit()
}

func (s *screen) choose(choice int) {
	q := s.question()
	s.draft(q).choice, s.scrolled = max(0, min(choice, len(q.Options))), false
}

func (s *screen) scroll(by int) { s.top, s.scrolled = max(0, s.top+by), true }

func (s *screen) show(id int) { s.back, s.top, s.scrolled = id, 0, false }

func (s *screen) submit() tea.Cmd {
	q := s.question()
	d := s.draft(q)
	words := d.input.Value()
	if d.choice < len(q.Options) {
		words = q.Options[d.choice].Text
	}
	s.show(0)
	if old, answered := s.answer(q); answered && old == words {
		return nil
	}
	s.sending[q.ID] = words
	return s.c.Send(control.Command{Verb: control.Answer, ID: q.ID, Text: words})
}

// neighbour is the answered question before (-1) or after (1) the one on show, or 0.
func (s *screen) neighbour(step int) int {
	questions := s.c.State.Questions
	at := slices.Index(questions, s.question())
	if at < 0 {
		at = len(questions)
	}
	for at += step; at >= 0 && at < len(questions); at += step {
		if _, answered := s.answer(questions[at]); answered {
			return questions[at].ID
		}
	}
	return 0
}
