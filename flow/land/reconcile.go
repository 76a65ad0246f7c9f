package land

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"flowgate/flow/git"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/plan"
	"flowgate/state"
)

// history compares a run's record of its branch with what git shows now.
type history struct {
	repo      *git.Repo
	spec      state.Spec
	last, tip string        // where the run left the branch, and where it is
	cards     []*state.Card // copies of those that are proven or landed, in plan order
	protected []string
	renamed   git.Paths // between last and tip
}

func newHistory(repo *git.Repo, s *state.State, tip string, protected []string) *history {
	h := &history{repo: repo, spec: s.Spec, last: s.Tip(), tip: tip, protected: protected}
	for _, card := range s.Cards {
		if card.Proof != "" && (card.Status == state.Done || card.Status == state.Evaluated) {
			h.cards = append(h.cards, new(*card))
		}
	}
	return h
}

// reconcile brings the journal in line with the branch: after a crash between a
// commit and its event, and after a person has committed, reverted or rewritten.
func (b *Branch) reconcile(ctx context.Context, tip string) error {
	h := ledger.Read(b.Ledger, func(s *state.State) *history {
		if s.Tip() == tip {
			return nil
		}
		return newHistory(b.Repo, s, tip, b.Files.Protected())
	})
	if h == nil {
		return nil
	}
	// Otherwise the ticks of reopened tasks would later be mistaken for a person's edit.
	if err := b.Files.ReadEdits(ctx); err != nil {
		return err
	}
	events, err := h.events(ctx)
	if err != nil {
		return err
	}
	return b.Ledger.Record(events...)
}

// ApplyHistory applies to a state what git shows and its journal doesn't yet, as the next
// coordinator will. It reports whether the code has changed since the run left it.
func ApplyHistory(ctx context.Context, repo *git.Repo, s *state.State) (changed bool, err error) {
	tip, err := repo.Tip(ctx, s.Spec.Branch)
	if err != nil || s.Spec.Branch == "" || tip == s.Tip() {
		return false, ctx.Err() // a finished spec's branch may be gone
	}
	events, err := newHistory(repo, s, tip, specfiles.Protected(s.Spec)).events(ctx)
	for _, body := range events {
		// A person's later commits don't undo a finished run. The caller says that they are unproven.
		switch e := body.(type) {
		case *state.BranchMoved:
			changed = e.Changed
		case *state.BranchRewritten:
			changed = e.Changed
		default:
			err = errors.Join(err, s.Apply(state.Event{Seq: s.Seq + 1, At: s.Updated, Body: body}))
		}
	}
	return changed, err
}

// Discarded reports whether a spec's branch was deleted, and the checkout lacks the work of one of its tasks.
func Discarded(ctx context.Context, repo *git.Repo, s *state.State) bool {
	if repo.HasBranch(ctx, s.Spec.Branch) {
		return false
	}
	if merged, _ := repo.IsAncestor(ctx, s.Tip(), "HEAD"); merged {
		return false
	}
	h := newHistory(repo, s, "HEAD", nil)
	return slices.ContainsFunc(h.cards, func(c *state.Card) bool { return c.Status == state.Done && h.takenBack(ctx, c) })
}

func (h *history) events(ctx context.Context) (events []state.Body, err error) {
	// An error means that git no longer has the run's last commit at all.
	forward, _ := h.repo.IsAncestor(ctx, h.last, h.tip)
	if forward {
		if events, err = h.unrecorded(ctx); err != nil {
			return nil, err
		}
	}
	moved := state.BranchMoved{Tip: h.tip, Changed: true}
	differs := git.Paths{}
	diff, diffErr := h.repo.Changes(ctx, h.last, h.tip, 0, h.protected...)
	for _, change := range diff.Files {
		differs[change.Path] = true
	}
	if diffErr == nil {
		moved.Changed = len(differs) > 0
		if h.renamed, err = h.repo.Renamed(ctx, h.last, h.tip); err != nil {
			return nil, err
		}
	}
	// A task whose files are just as the run left them is still there, whatever became of its commit.
	untouched := func(c *state.Card) bool {
		return diffErr == nil && !slices.ContainsFunc(c.Diff.Files, func(change state.Change) bool { return differs[change.Path] })
	}
	var lost []state.Body
	if forward {
		lost, err = h.reverted(ctx, untouched)
		events = append(append(events, lost...), &moved)
	} else {
		lost, err = h.dropped(ctx, untouched)
		events = append(append(events, lost...), (*state.BranchRewritten)(&moved))
	}
	return events, cmp.Or(ctx.Err(), err) // if git was cut short, a missing result proves nothing
}

// unrecorded finds by their trailers the landings and undos that reached the branch but not the journal.
func (h *history) unrecorded(ctx context.Context) (events []state.Body, err error) {
	landed, err := findTaskCommits(ctx, h.repo, h.spec.Name, h.last+".."+h.tip, TaskTrailer)
	if err != nil {
		return nil, err
	}
	undone, err := findTaskCommits(ctx, h.repo, h.spec.Name, h.last+".."+h.tip, undoTrailer)
	for _, m := range landed {
		if h.take(m.keys, state.Evaluated) {
			events = append(events, &state.CardLanded{OfCard: state.OfCard{Card: m.keys[len(m.keys)-1]}, Commit: m.commit, Parent: m.parent})
			h.last = m.commit
		}
	}
	for _, m := range undone {
		if h.take(m.keys, state.Done) {
			events = append(events, revertedEvents(m.keys, m.commit, "a person")...)
		}
	}
	return events, err
}

// take removes some cards from the list if all of them have a status, and reports whether they did.
func (h *history) take(keys []string, status state.Status) bool {
	rest := slices.DeleteFunc(slices.Clone(h.cards), func(c *state.Card) bool { return c.Status == status && slices.Contains(keys, c.Key) })
	if len(rest)+len(keys) != len(h.cards) {
		return false
	}
	h.cards = rest
	return true
}

// reverted finds the tasks that later commits took back, with `git revert` or by hand.
// Like an undo, that leaves them to a person, so that the run doesn't simply build them again.
func (h *history) reverted(ctx context.Context, untouched func(*state.Card) bool) (events []state.Body, err error) {
	named, err := h.repo.Reverted(ctx, h.last+".."+h.tip)
	var latest map[string]string
	if err == nil && len(named) > 0 {
		latest, err = h.latestCommits(ctx)
	}
	gone := map[string]bool{}
	for _, c := range h.cards {
		if c.Status == state.Done && c.Commit != "" && !untouched(c) &&
			(named.Has(c.Commit) || named.Has(latest[c.Key]) || h.takenBack(ctx, c)) {
			gone[c.Commit] = true
		}
	}
	for _, c := range h.cards {
		if gone[c.Commit] {
			events = append(events, &state.CardReverted{OfCard: c.Ref(), By: "a commit on " + h.spec.Branch})
		}
	}
	return events, err
}

// latestCommits gives, by task, the last commit that has its trailer. After a rebase that is not the one in the journal.
func (h *history) latestCommits(ctx context.Context) (map[string]string, error) {
	marks, err := findTaskCommits(ctx, h.repo, h.spec.Name, h.tip, TaskTrailer)
	latest := map[string]string{}
	for _, m := range marks {
		for _, key := range m.keys {
			latest[key] = m.commit
		}
	}
	return latest, err
}

// takenBack reports whether every file that a task changed is again as it was before the task, and none has only been renamed.
func (h *history) takenBack(ctx context.Context, c *state.Card) bool {
	paths := c.Diff.Paths()
	if slices.ContainsFunc(paths, h.renamed.Covers) {
		return false
	}
	diff, err := h.repo.Changes(ctx, c.Parent, h.tip, 0)
	return err == nil && len(paths) > 0 && !slices.ContainsFunc(diff.Files, func(change git.Change) bool { return slices.Contains(paths, change.Path) })
}

// dropped finds the tasks that a rewritten branch no longer shows. A rebase keeps
// their trailers, and a squash their ticks or files; a reset keeps none. Neither counts if the work itself is gone.
func (h *history) dropped(ctx context.Context, untouched func(*state.Card) bool) (events []state.Body, err error) {
	latest, err := h.latestCommits(ctx)
	if err != nil {
		return nil, err
	}
	reverted, err := h.repo.Reverted(ctx, h.tip)
	shown := h.ticks(ctx)
	for key, commit := range latest {
		shown[key] = !reverted.Has(commit)
	}
	lost := false
	for _, c := range h.cards {
		var kept bool
		switch {
		case c.Status != state.Done:
			continue
		case c.Commit == "" || len(c.Diff.Files) == 0:
			kept = !lost // a task that changed nothing, such as a checkpoint, is kept only if the work before it is
		default:
			kept = untouched(c) || shown[c.Key] && !h.takenBack(ctx, c)
		}
		if !kept {
			lost, events = true, append(events, &state.CardReopened{OfCard: c.Ref(), Why: "its work is no longer on " + h.spec.Branch})
		}
	}
	return events, err
}

// ticks are those that the tip has. Uncommitted ticks survive a reset, so they are not used.
func (h *history) ticks(ctx context.Context) map[string]bool {
	ticked := map[string]bool{}
	if !h.spec.CommitSpec {
		return ticked
	}
	raw, _, _ := h.repo.Show(ctx, h.tip, h.spec.Gates[len(h.spec.Gates)-1].Path) // a plan that is gone shows no ticks
	if p, err := plan.Parse(raw); err == nil {
		for _, task := range p.Tasks {
			ticked[task.Key] = task.Ticked
		}
	}
	return ticked
}
