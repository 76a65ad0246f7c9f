package decide

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
	"flowgate/state"
)

// Postponement returns the event that has a failed card wait for other tasks in
// place of taking a recovery step, or nil. The card's order was a guess, so its
// failure may only mean that the guess was wrong. Landed are the tasks that reached
// the branch after the base of the card's attempt.
func Postponement(s *state.State, card *state.Card, step RecoveryStep, landed []string) *state.CardPostponed {
	failure := card.Failure
	asksForWork := failure.Cause == state.CausePrerequisite
	wouldGiveUp := (step == Split || step == Block) && failure.Remedy == "" && !failure.Asked && failure.Cause != state.CauseNoVerdict
	// The tasks around a server cannot wait, as the server ends with their lane.
	if !asksForWork && !wouldGiveUp || card.Serves {
		return nil
	}
	graph := NewGraph(s)
	began, mayWaitFor := card.Attempts[len(card.Attempts)-1].Started, graph.MayWaitFor(card.Key)
	missed := func(other *state.Card) bool {
		if other == nil || other.Group == card.Group || slices.Contains(card.Prerequisites, other.Key) {
			return false
		}
		if other.Status == state.Done {
			return other.Commit != "" && (other.Landed.After(began) || slices.Contains(landed, other.Key))
		}
		return mayWaitFor(other.Key) && (asksForWork || !graph.byCard[other.Key].blocked)
	}
	postponed := &state.CardPostponed{OfCard: card.Ref(), Tentative: !asksForWork}
	if asksForWork {
		for _, key := range possibleKeys(failure.Summary) {
			if missed(s.Card(key)) && !slices.Contains(postponed.After, key) {
				postponed.After = append(postponed.After, key)
			}
		}
	}
	if len(postponed.After) == 0 && card.Origin == nil {
		for _, earlier := range s.Cards[:s.Place(card.Key)] {
			if earlier.Origin == nil && !earlier.Checkpoint() && missed(earlier) {
				postponed.After = append(postponed.After, earlier.Key)
			}
		}
	}
	if len(postponed.After) == 0 {
		return nil
	}
	return postponed
}

var keyLike = doc.Pattern(`[A-Za-z0-9][\w.-]*`)

// possibleKeys returns the words of a text that could be a task's key. A number
// that only looks like one costs the card a wait, and nothing else.
func possibleKeys(text string) (keys []string) {
	for _, word := range keyLike().FindAllString(text, -1) {
		word = strings.TrimRight(word, ".-")
		keys = append(keys, word, strings.TrimPrefix(strings.TrimPrefix(word, "task"), "Task"))
	}
	return keys
}

// Unlanded returns the tasks nearest to a card whose work its builder will not
// find: the earlier ones first, from the nearest, and then the later ones.
func Unlanded(s *state.State, card *state.Card, most int) (found []*state.Card) {
	add := func(other *state.Card) {
		if !other.Settled() && !other.Checkpoint() && other.Group != card.Group {
			found = append(found, other)
		}
	}
	place := s.Place(card.Key)
	for i := place - 1; i >= 0 && len(found) < most; i-- {
		add(s.Cards[i])
	}
	for i := place + 1; i < len(s.Cards) && len(found) < most; i++ {
		add(s.Cards[i])
	}
	return found
}
