package gate_test

import (
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/gate"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

func TestTheLatestAnswerOfALongThreadStaysInView(t *testing.T) {
	run := uitest.AtGate(state.PhaseDesign)
	run.Reply = func(c control.Command) ([]state.Body, error) {
		if c.Verb != control.Ask {
			return nil, nil
		}
		id := len(run.Events()) + 1
		return []state.Body{
			&state.InquiryMade{ID: id, Subject: state.Subject{Document: c.Document, Quote: c.Quote}, Text: c.Text, By: uitest.Viewer},
			&state.InquiryAnswered{Inquiry: id, Text: strings.Repeat("Well.\n", 12) + "So much for " + c.Text},
		}, nil
	}
	d := uitest.Drive(t, run, func(c *kit.Context) kit.Screen { return gate.New(c, state.PhaseDesign) }).Press("j")

	d.Press("@").Type("one").Press("enter").Sees("So much for one")
	d.Press("@").Type("two").Press("enter").Sees("you: two", "So much for two").FitsEverySize()

	if s := run.State(); len(s.Thread(s.Inquiries[0].Subject)) != 2 {
		t.Errorf("the second question began another thread: %+v", s.Inquiries[1])
	}
}
