package change

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/agent/calls"
	"flowgate/flow/control"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// textLimit bounds what one request keeps in the journal.
const textLimit = 64 << 10

// Add records a change request, and returns it with its id. A request whose External
// name is known already is returned as it was recorded, so a source can offer the
// same one again after a restart. Of a long text from outside, only the end is kept.
func Add(tx *ledger.Tx, r state.ChangeRequest) (*state.ChangeRequest, error) {
	if known := tx.Changes.External(r.External); known != nil {
		return known, nil
	}
	r.Text = strings.TrimSpace(r.Text)
	switch {
	case tx.Accepted == "":
		return nil, errors.New("no plan is approved yet, so there is nothing to change; `flowgate revise` asks for changes to the document at its gate")
	case r.Text == "":
		return nil, errors.New("the request is empty: say what should change")
	case r.Untrusted:
		r.Text = calls.Tail(r.Text, textLimit)
	case len(r.Text) > textLimit:
		return nil, fmt.Errorf("the request is over the limit of %d KB; put the detail in a file of the repository, and name that", textLimit>>10)
	}
	r.ID = tx.Seq + 1
	tx.Record(&state.ChangeRequested{ChangeRequest: r})
	return tx.Changes.Request(r.ID), nil
}

// Request asks for one more change. Asking again in the same words, as after a
// failure or a kill, adds nothing while the first request is under way.
func Request(tx *ledger.Tx, c control.Command) error {
	for _, r := range tx.Changes.Requests {
		if r.Source != state.FromPerson || r.Text != strings.TrimSpace(c.Text) {
			continue
		}
		switch fate := tx.ChangeFate(r); {
		case fate.Status == state.ChangeWaiting || fate.Status == state.ChangeProposed || fate.Status == state.ChangePlanned:
			return nil
		case slices.Contains(tx.Changes.Unplanned(), r):
			tx.Record(&state.ChangesSubmitted{Requests: []int{r.ID}, By: c.By})
			return nil
		}
	}
	_, err := Add(tx, state.ChangeRequest{Source: state.FromPerson, Text: c.Text, By: c.By, Yes: c.Yes})
	return err
}

// Comment adds a comment on the diff. The planner gets it once someone submits it.
func Comment(tx *ledger.Tx, c control.Command) error {
	if c.Place.File == "" {
		return errors.New("a comment on the changes needs a file")
	}
	_, err := Add(tx, state.ChangeRequest{Source: state.FromComment, Text: c.Text, By: c.By, CodeLine: c.Place, Quote: c.Quote, Held: true})
	return err
}

// Submit gives the planner one held or unplanned request, or with no id, every draft comment.
func Submit(tx *ledger.Tx, c control.Command) error {
	requests := tx.Changes.Drafts()
	if c.ID != 0 {
		r := tx.Changes.Request(c.ID)
		if r == nil || tx.ChangeFate(r).Status != state.ChangeHeld && !slices.Contains(tx.Changes.Unplanned(), r) {
			return errors.New("that request is not waiting to be submitted")
		}
		requests = []*state.ChangeRequest{r}
	}
	if len(requests) == 0 {
		return errors.New("there is no new comment: comment on a line first, or ask for one more change")
	}
	tx.Record(&state.ChangesSubmitted{Requests: ids(requests), By: c.By})
	return nil
}

// Retry gives the planner the requests that it could not plan, and reports whether there were any.
func Retry(tx *ledger.Tx, by string) bool {
	unplanned := tx.Changes.Unplanned()
	if len(unplanned) > 0 {
		tx.Record(&state.ChangesSubmitted{Requests: ids(unplanned), By: by})
	}
	return len(unplanned) > 0
}

// Withdraw takes back one request that has no approved tasks, or with no id, all
// such requests that were submitted.
func Withdraw(tx *ledger.Tx, c control.Command) error {
	var open []*state.ChangeRequest
	for _, r := range tx.Changes.Requests {
		switch fate := tx.ChangeFate(r); {
		case c.ID != 0 && c.ID != r.ID:
		case len(fate.Tasks) > 0 && c.ID != 0:
			return fmt.Errorf("that request has become task %s: skip or undo the task instead", strings.Join(fate.Tasks, ", "))
		case len(fate.Tasks) > 0 || fate.Status == state.ChangeDeclined || fate.Status == state.ChangeWithdrawn:
		case fate.Status != state.ChangeHeld || c.ID != 0:
			open = append(open, r)
		}
	}
	if len(open) == 0 {
		return errors.New("there is no open change request to take back")
	}
	tx.Record(&state.ChangesWithdrawn{Requests: ids(open), By: c.By})
	return nil
}

// Seen marks a version of a file as read, or with none, as unread.
func Seen(tx *ledger.Tx, c control.Command) error {
	if c.Place.File == "" {
		return errors.New("say which file was seen")
	}
	tx.Record(&state.FileSeen{Path: c.Place.File, Version: c.Hash, By: c.By})
	return nil
}

func ids(requests []*state.ChangeRequest) []int {
	list := make([]int, len(requests))
	for i, r := range requests {
		list[i] = r.ID
	}
	return list
}
