// Package land is the one way onto a spec's branch: a queue in which each
// commit is made in a lane, on the branch's tip, and then fast-forwarded to.
package land

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/card"
	"flowgate/state"
)

// Trailers name the tasks of a commit, as spec/id. A resume finds by them what
// reached the branch but not the journal.
const (
	TaskTrailer = "Flowgate-Task"
	undoTrailer = "Flowgate-Undo"
)

// Branch is a spec's branch.
type Branch struct {
	Repo   *git.Repo
	Ledger *ledger.Ledger
	Files  *specfiles.Files
	Spec   state.Spec

	queue sync.Mutex
}

// Tip is the commit at the branch's end.
func (b *Branch) Tip(ctx context.Context) (string, error) { return b.Repo.Tip(ctx, b.Spec.Branch) }

// Turn waits in the queue, and calls land with the tip. It does so again if a
// person moves the branch meanwhile. The plan on disk then follows what landed.
func (b *Branch) Turn(ctx context.Context, land func(tip string) error) error {
	b.queue.Lock()
	defer b.queue.Unlock()
	for {
		tip, err := b.Tip(ctx)
		if err == nil && b.rewritten(ctx, tip) {
			err = b.reopenLost(ctx, tip)
		}
		if err == nil {
			err = b.Files.Look(ctx)
		}
		if err != nil {
			return err
		}
		if err := land(tip); !errors.Is(err, git.ErrMoved) {
			return errors.Join(err, b.Files.Tidy(context.WithoutCancel(ctx)))
		}
	}
}

// Plan returns the plan's file as a commit should hold it after a landing, or
// nothing while it is not committed, or a person's edit of it awaits approval.
func (b *Branch) Plan(landing specfiles.Landing) []lane.File {
	return ledger.Read(b.Ledger, func(s *state.State) []lane.File {
		if !s.Spec.CommitSpec || !specfiles.PlanInForce(s) {
			return nil
		}
		return []lane.File{{Path: s.Document(state.PhaseTasks).Path, Data: b.Files.Ticked(s, landing)}}
	})
}

// Advance moves the branch to a commit that holds own files of ours. Call it in a Turn.
func (b *Branch) Advance(ctx context.Context, from, to string, own []lane.File) error {
	// The proof must be on disk before the branch shows the work as done.
	if err := b.Ledger.Flush(ctx); err != nil {
		return err
	}
	landing := git.Landing{Branch: b.Spec.Branch, From: from, To: to}
	for _, file := range own {
		landing.Own = append(landing.Own, file.Path)
	}
	return b.Repo.Advance(context.WithoutCancel(ctx), landing)
}

// Message is a commit's message: a subject, and a trailer for each task.
func (b *Branch) Message(subject, trailer string, keys []string) string {
	var message strings.Builder
	message.WriteString(strings.NewReplacer("\r", " ", "\n", " ", "\x00", "").Replace(subject) + "\n\n")
	for _, key := range keys {
		message.WriteString(trailer + ": " + b.Spec.Name + "/" + key + "\n")
	}
	return message.String()
}

// mark is a commit of ours, and the tasks that it names.
type mark struct {
	commit, parent string
	keys           []string
}

func (b *Branch) marks(ctx context.Context, commits, trailer string) ([]mark, error) {
	found, err := b.Repo.Trailers(ctx, commits, trailer)
	var marks []mark
	for _, t := range found {
		m := mark{commit: t.Commit, parent: t.Parent}
		for _, value := range t.Values {
			if key, ours := strings.CutPrefix(value, b.Spec.Name+"/"); ours {
				m.keys = append(m.keys, key)
			}
		}
		if len(m.keys) > 0 {
			marks = append(marks, m)
		}
	}
	return marks, err
}

// Landed lists the tasks that the commits in a range name.
func (b *Branch) Landed(ctx context.Context, commits string) ([]string, error) {
	marks, err := b.marks(ctx, commits, TaskTrailer)
	var keys []string
	for _, m := range marks {
		keys = append(keys, m.keys...)
	}
	return keys, err
}

// Refs is where the spec's attempts are saved.
func (b *Branch) Refs() string { return "refs/flowgate/" + b.Spec.Name }

// NewRef returns an unused ref for some work on a card.
func (b *Branch) NewRef(key string) string {
	seq := ledger.Read(b.Ledger, func(s *state.State) int { return s.Seq })
	return b.Refs() + "/" + strings.TrimSuffix(card.FileName(key), ".md") + "-" + strconv.Itoa(seq)
}
