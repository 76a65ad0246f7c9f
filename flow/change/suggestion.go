package change

import (
	"errors"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// Suggestion is a reviewer's finding that no task has dealt with.
type Suggestion struct {
	state.Finding
	Name   string // stays the same for as long as the finding is open
	Review int
}

// Suggestions lists the findings that a person can turn into change requests: those
// about the documents, and those that a review had no round left to fix. A finding
// that is accepted leaves the list, and returns if its request is withdrawn or declined.
func Suggestions(s *state.State) (open []Suggestion) {
	listed := map[string]bool{}
	for _, review := range s.Reviews {
		for _, round := range review.Rounds {
			unfixed := round == review.Last() && review.Over()
			for _, finding := range round.Findings {
				name, status := finding.Name(), s.ChangeFor(finding).Status
				unanswered := status == "" || status == state.ChangeWithdrawn || status == state.ChangeDeclined && (finding.Spec || review.Status != state.ReviewPassed)
				if finding.Fix == "" && (finding.Spec || unfixed) && !listed[name] && unanswered {
					open, listed[name] = append(open, Suggestion{finding, name, review.ID}), true
				}
			}
		}
	}
	return open
}

// Accept makes a change request of the suggestion that the command's Text names.
func Accept(tx *ledger.Tx, c control.Command) error {
	open := Suggestions(tx.State)
	i := slices.IndexFunc(open, func(s Suggestion) bool { return s.Name == c.Text })
	if i < 0 {
		return errors.New("that suggestion is no longer open")
	}
	suggestion := open[i]
	if earlier := tx.Changes.External(suggestion.Name); earlier != nil {
		tx.Record(&state.ChangesSubmitted{Requests: []int{earlier.ID}, By: c.By})
		return nil
	}
	text := suggestion.Title + "\n" + suggestion.Detail
	if len(suggestion.Files) > 0 {
		text += "\nFiles: " + strings.Join(suggestion.Files, ", ")
	}
	_, err := Add(tx, state.ChangeRequest{Source: state.FromSuggestion, Text: text, By: c.By, External: suggestion.Name})
	return err
}
