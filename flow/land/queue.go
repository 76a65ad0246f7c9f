package land

import (
	"context"
	"slices"
	"time"

	"flowgate/flow/decide"
	"flowgate/flow/job"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// QueueJob is the kind of the job that lands what is waiting.
const QueueJob = "land"

// Queue is the merge queue. It holds nothing itself: a card waits in it by being
// proven, so a restart finds the same queue. It is safe for concurrent use.
type Queue struct {
	Branch *Branch

	stalled job.Table[obstacle] // by group
}

// Queued returns the proven cards that are due to land, the longest waiting first.
func Queued(s *state.State) []*state.Card {
	var cards []*state.Card
	for _, card := range s.Cards {
		if card.Status == state.Evaluated && decide.Next(s, card.Group) == card {
			cards = append(cards, card)
		}
	}
	slices.SortStableFunc(cards, func(a, b *state.Card) int { return a.Since.Compare(b.Since) })
	return cards
}

// Jobs returns the landing that is due, if one is.
func (q *Queue) Jobs(s *state.State, graph *decide.GraphCache) []job.Job {
	entries := q.waiting(s)
	if len(entries) == 0 {
		return nil
	}
	urgent := slices.ContainsFunc(entries, func(e entry) bool { return graph.Of(s).Awaited(e.Key) })
	return []job.Job{{Key: job.Key{Kind: QueueJob}, Run: func(ctx context.Context) error {
		q.awaitChecks(ctx, urgent)
		return q.Land(ctx)
	}}}
}

// entry is a proven card, with those that were held to land in its commit.
type entry struct {
	*state.Card          // a copy
	keys        []string // all of them, itself last
	changes     bool     // any of them changed a file
}

// waiting returns the cards to land, without those whose landing a person's file blocks.
func (q *Queue) waiting(s *state.State) (entries []entry) {
	stalled := q.Stalled()
	for _, card := range Queued(s) {
		if slices.Contains(stalled, card.Group) {
			continue
		}
		e := entry{Card: new(*card), keys: slices.DeleteFunc(slices.Clone(s.Held(card.Group)), func(key string) bool { return key == card.Key })}
		e.keys = append(e.keys, card.Key)
		e.changes = slices.ContainsFunc(e.keys, func(key string) bool { return len(s.Card(key).Diff.Files) > 0 })
		entries = append(entries, e)
	}
	return entries
}

// Land lands all the work that is waiting, as one batch.
func (q *Queue) Land(ctx context.Context) error {
	b := q.Branch
	return b.WithLock(ctx, func(tip string) error {
		var entries []entry
		err := b.Ledger.Update(func(tx *ledger.Tx) error {
			started := &state.LandingStarted{}
			for _, e := range q.waiting(tx.State) {
				entries, started.Cards = append(entries, e), append(started.Cards, e.Key)
			}
			if len(entries) > 0 {
				tx.Record(started)
			}
			return nil
		})
		if err != nil || len(entries) == 0 {
			return err
		}
		policy, err := b.Repo.CommitPolicy(ctx)
		if err != nil {
			return err
		}
		return (&batch{Branch: b, queue: q, policy: policy, tip: tip}).land(ctx, entries)
	})
}

// awaitChecks lets the tasks whose own checks are running join the batch. A batch
// runs its checks once however large it is, so this saves them a round of their own.
// It waits no longer than that round would take, and not at all for a batch with no checks to run.
// An urgent batch, which other tasks wait for, waits half as long, and only for checks that are half done.
func (q *Queue) awaitChecks(ctx context.Context, urgent bool) {
	var limit time.Duration
	var checking []string
	q.Branch.Ledger.View(func(s *state.State) {
		entries := q.waiting(s)
		for _, e := range entries {
			if e.changes && e.After != nil && (len(entries) > 1 || e.Forked != s.Tip()) {
				limit = max(limit, e.After.Took)
			}
		}
		var ranFor time.Duration
		if urgent {
			limit /= 2
			ranFor = limit
		}
		for _, card := range s.Cards {
			if beingChecked(card) && time.Since(card.Since) >= ranFor {
				checking = append(checking, card.Key)
			}
		}
	})
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	_ = q.Branch.Ledger.Until(ctx, func(s *state.State) bool { // the batch starts when time is up, too
		return !slices.ContainsFunc(checking, func(key string) bool { return beingChecked(s.Card(key)) })
	})
}

func beingChecked(c *state.Card) bool {
	return c != nil && c.Status == state.Built && c.Step == state.StepCheck && len(c.Doubts) == 0 && !c.Checkpoint()
}
