package state

import (
	"slices"
)

// retainedLimit bounds the output, diffs and briefs of finished work that a State
// keeps, so that its size does not follow the length of the run. The journal
// still has what is dropped.
const retainedLimit = 8 << 20

// retainedText lists the finished work whose output, diffs and briefs are still in memory, oldest first.
type retainedText struct {
	kept  []keptText
	size  int
	ended int // every call before this index has ended
}

type keptText struct {
	size int
	drop func()
}

func (b *retainedText) keep(size int, drop func()) {
	b.kept, b.size = append(b.kept, keptText{size, drop}), b.size+size
	for b.size > retainedLimit {
		b.kept[0].drop()
		b.kept, b.size = b.kept[1:], b.size-b.kept[0].size
	}
}

func (s *State) retainCall(call *Call) {
	const lineOverhead = 48
	size := 0
	for _, line := range call.Lines {
		size += len(line.Text) + lineOverhead
	}
	s.retained.keep(size, func() { call.Lines, call.Dropped = nil, call.Dropped+len(call.Lines) })
	for s.retained.ended < len(s.Calls) && !s.Calls[s.retained.ended].Ended.IsZero() {
		s.retained.ended++
	}
}

func (s *State) retainCard(card *Card) {
	texts := []*string{&card.Brief, &card.Diff.Patch, &card.Result}
	for _, check := range []*CheckResult{card.Before, card.After} {
		if check != nil {
			texts = append(texts, &check.Output)
		}
	}
	for _, attempt := range card.Attempts {
		if attempt.Failure != nil {
			texts = append(texts, &attempt.Failure.Output)
		}
	}
	for _, fix := range card.Fixes {
		texts = append(texts, &fix.Failure.Output)
	}
	// A card that was undone meanwhile is at work again.
	s.retained.keepTexts(texts, func() bool { return card.Status == Done })
}

func (s *State) retainRound(round *Round) {
	round.Quality = slices.Clone(round.Quality) // the event keeps its own
	var texts []*string
	for i := range round.Quality {
		texts = append(texts, &round.Quality[i].Output)
	}
	s.retained.keepTexts(texts, func() bool { return true })
}

func (b *retainedText) keepTexts(texts []*string, finished func() bool) {
	size := 0
	for _, text := range texts {
		size += len(*text)
	}
	b.keep(size, func() {
		if finished() {
			for _, text := range texts {
				*text = ""
			}
		}
	})
}
