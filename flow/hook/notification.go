package hook

import "flowgate/state"

// notification is an event as hooks are told of it. Its name is empty if no hook can subscribe to the event.
type notification struct {
	name, spec, task, message string
	event                     state.Event
}

// classifier turns a journal's events into notifications. It must be given every event, in order.
type classifier struct {
	state  state.State
	worked bool // since the last "ended"
}

func (c *classifier) next(e state.Event) (notification, error) {
	s := &c.state
	if err := s.Apply(e); err != nil {
		return notification{}, err
	}
	n := notification{spec: s.Spec.Name, event: e}
	switch body := e.Body.(type) {
	case *state.CoordinatorStarted:
		c.worked = false
	case *state.BecameBusy:
		c.worked = true
	case *state.GateOpened:
		if !s.Spec.Quick {
			n.name, n.message = "gate", s.Document(body.Document).Path+" is at its gate"
		}
	case *state.ChangesProposed:
		if len(body.Tasks) > 0 && !s.Changes.Request(body.Answers[0].Request).Unattended {
			n.name, n.message = "gate", "the tasks for the requested changes are at the tasks gate"
		}
	case *state.Asked:
		if body.Kind == state.QuestionWriter && !s.Spec.Quick {
			n.name, n.message = "question", body.Text
		}
	case *state.CardLanded:
		n.name, n.task, n.message = "landed", body.Card, s.Card(body.Card).Title
	case *state.CardBlocked:
		n.name, n.task, n.message = "blocked", body.Card, body.Why
	case *state.CardHandedOver:
		n.name, n.task, n.message = "blocked", body.Card, "it is for you to do: "+s.Card(body.Card).Title
	case *state.RoundEnded:
		n.name, n.message = "reviewed", string(body.Status)
	case *state.Paused:
		n.name, n.message = "paused", body.Message
	case *state.BecameIdle:
		if c.worked && (s.Phase() == state.PhaseRun || body.Outcome != state.Waiting) {
			n.name, n.message, c.worked = "ended", string(body.Outcome), false
		}
	}
	return n, nil
}
