package kit

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// AskAgent prompts for a question about a subject, and sends it.
func (c *Context) AskAgent(title, about string, subject state.Subject) tea.Cmd {
	return c.Ask(Prompt{
		Title: title, About: about, Placeholder: "Your question. An agent answers it, and changes nothing.", Multiline: true,
		Submit: func(question string) tea.Cmd {
			return c.Send(control.Command{Verb: control.Ask, Document: subject.Document, Quote: subject.Quote, Card: subject.Card, Text: question})
		},
	})
}

// Answering returns the latest question that an agent is answering now, or nil.
func (c *Context) Answering() *state.Inquiry {
	for _, inquiry := range slices.Backward(c.State.Inquiries) {
		if inquiry.Reply == nil && !c.Gone {
			return inquiry
		}
	}
	return nil
}

// InquiryRows draws a question and as much of its answer as has come.
func (c *Context) InquiryRows(inquiry *state.Inquiry, on string, width int) []string {
	question := c.CommentRows(Comment{Mark: theme.Question, By: inquiry.By, On: on, Text: inquiry.Text}, width)
	return append(question, text.Hang("  "+c.Theme.Faint.Render("└ "), c.answerRows(inquiry, width-4))...)
}

func (c *Context) answerRows(inquiry *state.Inquiry, width int) []string {
	t, call := c.Theme, c.State.Call(inquiry.Call)
	who, doing := "agent", "starting"
	var said []string
	if call != nil {
		who = text.Line(call.Role)
		for _, line := range call.Lines {
			if doing = text.Line(line.Tool + " " + line.Text); line.Kind == "text" {
				said, doing = append(said, line.Text), ""
			}
		}
	}
	spoken := func(words string) []string {
		return text.Wrap(t.Bold.Render(who)+t.Dim.Render(":")+" "+text.Clean(words), width)
	}
	switch {
	case inquiry.Answered():
		return spoken(inquiry.Reply.Text)
	case inquiry.Reply != nil:
		return theme.Paint(t.Bad, text.Wrap(string(theme.Failed)+" No answer: "+text.Line(inquiry.Reply.Failure), width))
	case c.Gone:
		return []string{t.Say(theme.Skipped, "interrupted")}
	}
	working := text.Truncate(t.Join(c.Working(t.Dim.Render("the "+who+" is answering"), inquiry.At), t.Dim.Render(doing)), width)
	if len(said) == 0 {
		return []string{working}
	}
	return append(spoken(strings.Join(said, "\n")), working)
}

// Transcript quotes the answered questions of a thread that no comment, note or
// change request quotes yet. It is empty if there are none.
func (c *Context) Transcript(thread []*state.Inquiry) string {
	var exchanges []string
	for _, inquiry := range thread {
		if inquiry.Answered() && !c.State.Forwarded(inquiry) {
			exchanges = append(exchanges, inquiry.Transcript())
		}
	}
	return strings.Join(exchanges, "\n")
}
