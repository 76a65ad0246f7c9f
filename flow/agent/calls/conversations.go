package calls

import (
	"os"
	"path/filepath"
	"strconv"

	"flowgate/flow/agent"
	"flowgate/state"
)

// conversationFiles returns the file in which a call saves its conversation, and the
// one that it continues. Either may be empty. Only a builder's or a writer's is saved.
func (c *Caller) conversationFiles(s *state.State, call *state.Call, r Request) (save, resume string) {
	if c.Conversations == "" {
		return "", ""
	}
	if !r.ReadOnly && (r.Role == agent.Builder || r.Output != "") {
		save = c.conversationFile(call.ID)
	}
	// A call that the budget stopped goes on from where it was, so that its work is not paid for twice.
	if last := s.Call(s.LastCall(call.Role, call.Card, call.Label)); save != "" && last != nil && last.Outcome == state.CallOverBudget {
		r.Resume = last.ID
	}
	// The user may have chosen another agent since.
	if earlier := s.Call(r.Resume); earlier != nil && earlier.Agent == call.Agent {
		resume = c.conversationFile(earlier.ID)
	}
	return save, resume
}

func (c *Caller) conversationFile(call int) string {
	return filepath.Join(c.Conversations, strconv.Itoa(call)+".jsonl")
}

// dropOlderConversations keeps one conversation for each task or document: that of
// the call with this id, if it saved one.
func (c *Caller) dropOlderConversations(id int) {
	if _, err := os.Stat(c.conversationFile(id)); err != nil || c.Conversations == "" {
		return
	}
	var older []int
	c.Ledger.View(func(s *state.State) {
		latest := s.Call(id)
		for _, call := range s.Calls[:id-1] {
			if call.Role == latest.Role && call.Card == latest.Card && call.Label == latest.Label {
				older = append(older, call.ID)
			}
		}
	})
	for _, id := range older {
		_ = os.Remove(c.conversationFile(id)) // most have gone already
	}
}

// ForBuilder sets whose conversation a builder's call continues, and its model. A
// task's first fix or retry goes to the builder that knows the work. After that, the
// same conversation would tend to repeat its mistake, so a new one starts, from the
// second fix on with escalate_model.
func (c *Caller) ForBuilder(r Request) Request {
	c.Ledger.View(func(s *state.State) {
		card := s.Card(r.Card)
		switch {
		case card == nil:
		case card.FixesUsed >= 2:
			r.Model = c.Settings.EscalateModel
		case card.FixesUsed+card.Retries == 1:
			r.Resume = s.LastCall(string(agent.Builder), r.Card, r.Label)
		}
	})
	return r
}
