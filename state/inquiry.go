package state

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Subject is what a person's question is about: a task, a block of a document,
// or with no Quote the whole document. Inquiries with one subject form a thread.
type Subject struct {
	Document Phase  `json:"document,omitzero"`
	Quote    string `json:"quote,omitzero"` // the block's source when the thread began
	Card     string `json:"card,omitzero"`
}

// Inquiry is a question that a person put to an agent. It changes nothing in the spec.
type Inquiry struct {
	InquiryMade
	At    time.Time
	Call  int              // the call that answers it; 0 until that starts
	Reply *InquiryAnswered // nil while it is being answered
}

// InquiryMade asks a question. Its ID is the event's own number.
type InquiryMade struct {
	ID int `json:"id"`
	Subject
	Text string `json:"text"`
	By   string `json:"by"`
}

func (e *InquiryMade) apply(s *State, at time.Time) error {
	s.Inquiries = append(s.Inquiries, &Inquiry{InquiryMade: *e, At: at})
	return nil
}

// InquiryAnswered gives an inquiry's answer, or the reason that it has none.
type InquiryAnswered struct {
	Inquiry int    `json:"inquiry"`
	Text    string `json:"text,omitzero"`
	Failure string `json:"failure,omitzero"`
}

func (e *InquiryAnswered) apply(s *State, _ time.Time) error {
	inquiry := s.Inquiry(e.Inquiry)
	if inquiry == nil {
		return fmt.Errorf("no inquiry %d", e.Inquiry)
	}
	inquiry.Reply = e
	return nil
}

// Inquiry finds an inquiry by its id, or returns nil.
func (s *State) Inquiry(id int) *Inquiry {
	return find(s.Inquiries, func(i *Inquiry) bool { return i.ID == id })
}

// Thread lists the inquiries about a subject, the earliest first.
func (s *State) Thread(about Subject) []*Inquiry {
	return slices.DeleteFunc(slices.Clone(s.Inquiries), func(i *Inquiry) bool { return i.Subject != about })
}

// Answered reports whether the inquiry has an answer.
func (i *Inquiry) Answered() bool { return i.Reply != nil && i.Reply.Text != "" }

// Transcript gives an answered inquiry as a comment or a note quotes it.
func (i *Inquiry) Transcript() string {
	return "Question: " + i.Text + "\nAnswer: " + i.Reply.Text
}

// Forwarded reports whether a comment, a note or a change request quotes an inquiry.
func (s *State) Forwarded(i *Inquiry) bool {
	if !i.Answered() {
		return false
	}
	transcript := i.Transcript()
	if card := s.Card(i.Card); card != nil {
		return slices.ContainsFunc(card.Notes, func(n Note) bool { return strings.Contains(n.Text, transcript) }) ||
			slices.ContainsFunc(s.Changes.Requests, func(r *ChangeRequest) bool { return strings.Contains(r.Text, transcript) })
	}
	d := s.Document(i.Document)
	return d != nil && slices.ContainsFunc(d.Comments, func(c *Comment) bool { return strings.Contains(c.Text, transcript) })
}

// failOpenInquiries ends the inquiries whose coordinator has gone.
func (s *State) failOpenInquiries() {
	for _, inquiry := range s.Inquiries {
		if inquiry.Reply == nil {
			inquiry.Reply = &InquiryAnswered{Inquiry: inquiry.ID, Failure: "the coordinator stopped before the answer came"}
		}
	}
}

// Subject is what a question about a proposal's new tasks is about.
func (p *Proposal) Subject() Subject {
	about := Subject{Document: PhaseTasks}
	for _, task := range p.Tasks {
		about.Quote += task.Block + "\n"
	}
	return about
}
