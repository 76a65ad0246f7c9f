package decide

import (
	"slices"

	"flowgate/state"
	"flowgate/state/config"
)

// BlockedInARow is how many blocked tasks, with no landing between, pause the run.
const BlockedInARow = 3

// RecoveryStep is one way to respond to a failed attempt.
type RecoveryStep int

// The recovery steps, from the cheapest.
const (
	Retry RecoveryStep = iota
	Fix
	Split
	Block
)

// Recover picks the recovery step for a card's latest failure.
func Recover(card *state.Card, settings config.Settings, quick bool) RecoveryStep {
	switch cause := card.Failure.Cause; {
	case card.Failure.Remedy != "":
		return Block // no builder can fix it
	case card.Failure.Asked:
		// With no person to ask, the builder gets one try to settle its question itself.
		if quick && !slices.ContainsFunc(card.Attempts, func(a state.Attempt) bool { return a.Failure != nil && a.Failure.Asked && a.Failure != card.Failure }) {
			return Retry
		}
		return Block
	case cause == state.CauseNoVerdict:
		// A fix or a split would not help when the evaluator gives no verdict.
		if card.Retries < state.Retries {
			return Retry
		}
		return Block
	case cause == state.CauseTooBig && settings.Recovery:
	case settings.Recovery && slices.Contains(fixable, cause):
		if FixesLeft(card, settings) {
			return Fix
		}
	case card.Retries < state.Retries && (settings.Recovery || !card.Checkpoint()):
		return Retry
	}
	if settings.Recovery && len(card.Subs) == 0 && (card.Origin == nil || card.Origin.Change) {
		return Split
	}
	return Block
}

var fixable = []state.Cause{state.CauseRed, state.CauseRejected, state.CauseReported, state.CauseHook, state.CauseSecret, state.CausePrerequisite}

// FixesLeft reports whether a card may have another fix task, or a follow-up.
func FixesLeft(card *state.Card, settings config.Settings) bool {
	return card.FixesUsed < FixLimit(card, settings)
}

// FixLimit is how many of those a card may have in all.
func FixLimit(card *state.Card, settings config.Settings) int {
	if card.Origin != nil && card.Origin.Parent != "" {
		return min(settings.MaxFixTasks, 1)
	}
	return settings.MaxFixTasks
}

// FixOf names what a card's next fix is for: its last fix, if that one itself
// failed, and otherwise the card. Fixes nest two deep: 1.3.1.1 is a fix of a fix.
func FixOf(card *state.Card) string {
	last := card.Fix(state.FixOpen, state.FixBuilt)
	if last == nil || last.Of != card.Key {
		return card.Key
	}
	if last.Status == state.FixOpen || last.Failure.Cause == card.Failure.Cause {
		return last.ID
	}
	return card.Key
}

// NeedsBuilder reports whether a card's next attempt has anything to build.
func NeedsBuilder(card *state.Card) bool {
	return card.Fix(state.FixOpen) != nil || Unbuilt(card)
}

// Unbuilt reports whether the task itself, apart from any fix, is still to be built.
func Unbuilt(card *state.Card) bool {
	return !card.Finished && !card.Checkpoint() && len(card.Subs) == 0
}
