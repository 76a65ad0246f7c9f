package forge

import (
	"slices"
	"strings"
	"unicode"

	"flowgate/flow/ledger"
	"flowgate/spec/plan"
	"flowgate/state"
)

// milestone is how far a pull request has come. Each includes those before it.
type milestone int

const (
	unknown milestone = iota
	opened
	green
	reviewsSettled
	merged
)

var evidence = map[milestone]string{
	opened:         "the branch is pushed and its pull request is open",
	green:          "the pull request's checks pass",
	reviewsSettled: "the pull request has no open thread and no request for changes",
	merged:         "the pull request is merged",
}

// deliveryWords are all the words that a title may have for its task to be ticked,
// each under the milestone that it asks for. A task that says anything else, such
// as to deploy or to tag, is more than a pull request can show, and is left to the user.
var deliveryWords = map[milestone]string{
	unknown: "a an the and all any to for on of with using via is are it its if until then final latest feature changes commits branch remote origin " +
		"github gh cli create created open opened submit raise draft verify confirm ensure check correctly status loop address resolve respond",
	opened:         "push pushed pr pull request",
	green:          "ci checks pipeline actions workflow workflows green pass passes passing watch monitor monitoring wait fix failures issues validation",
	reviewsSettled: "review reviews reviewer comments feedback threads code",
	merged:         "merge merged",
}

// milestoneOf is the milestone at which a delivery task is done, or unknown.
func milestoneOf(title, verify string) milestone {
	reached := unknown
	for _, word := range strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		known := strings.TrimLeft(word, "v0123456789") == "" // an id such as V5
		for m, words := range deliveryWords {
			if slices.Contains(strings.Fields(words), word) {
				known, reached = true, max(reached, m)
			}
		}
		if !known {
			return unknown
		}
	}
	// A check can only ask for more than the title does.
	for command, m := range map[string]milestone{"gh pr checks": green, "gh run ": green, "review": reviewsSettled, "gh pr merge": merged, "gh pr ready": merged} {
		if reached != unknown && strings.Contains(verify, command) {
			reached = max(reached, m)
		}
	}
	return reached
}

// tick ticks the delivery tasks that are done, and reports whether there were any.
func (p *poll) tick(reached milestone) (ticked bool, err error) {
	err = p.whileFollowing(func(tx *ledger.Tx) error {
		ticked = tickDelivered(tx, reached)
		return nil
	})
	return ticked, err
}

func tickDelivered(tx *ledger.Tx, reached milestone) (ticked bool) {
	// A pull request can be merged with red checks or open threads, and with no checks at all.
	checksPass := len(tx.Pull.Checks) > 0 && !slices.ContainsFunc(tx.Pull.Checks, func(c state.PullCheck) bool {
		return c.State != state.CheckPassed && c.State != state.CheckSkipped
	})
	holds := map[milestone]bool{
		opened: true, green: checksPass, merged: true,
		reviewsSettled: tx.Pull.OpenThreads == 0 && tx.Pull.Review != "changes_requested",
	}
	for _, card := range tx.Cards {
		if card.Kind != plan.Delivery || card.Status == state.Done || card.Status == state.Skipped {
			continue
		}
		if m := milestoneOf(card.Title, card.Check.Text); m <= reached && holds[m] {
			tx.Record(&state.DeliveryDone{OfCard: card.Ref(), Why: evidence[m]})
			ticked = true
		}
	}
	return ticked
}
