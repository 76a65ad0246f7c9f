// Package land is the one way onto a spec's branch: the merge queue, and the
// commits of the spec's own files. It keeps the journal true to what git shows,
// and proves the branch as a whole once every task has landed.
package land

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"flowgate/flow/check"
	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/flow/subject"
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
	Lanes  *lane.Pool
	Checks *check.Runner
	Spec   state.Spec

	lock  sync.Mutex
	style *subject.Style // guarded by lock; nil until the first commit
}

// Tip is the commit at the branch's end.
func (b *Branch) Tip(ctx context.Context) (string, error) {
	return b.Repo.TipOfRun(ctx, b.Spec.Branch, func() string { return ledger.Read(b.Ledger, (*state.State).Tip) })
}

// WithLock waits until nothing else is changing the branch, picks up what people have
// done to it and to the plan, and calls land with the tip. It does so again if a
// person moves the branch meanwhile. The plan on disk then follows what landed.
func (b *Branch) WithLock(ctx context.Context, land func(tip string) error) error {
	b.lock.Lock()
	defer b.lock.Unlock()
	for {
		tip, err := b.Tip(ctx)
		if err == nil {
			err = b.reconcile(ctx, tip)
		}
		if err == nil {
			err = b.Files.Sync(ctx)
		}
		if err != nil {
			return err
		}
		if err := land(tip); !errors.Is(err, git.ErrMoved) {
			return errors.Join(err, b.Files.Sync(context.WithoutCancel(ctx)))
		}
	}
}

// Sync picks up what people have done to the branch and to the plan.
func (b *Branch) Sync(ctx context.Context) error {
	if _, err := b.Tip(ctx); err != nil {
		return b.Files.Sync(ctx) // a finished spec's branch may be gone; any other's is missed at its first use
	}
	return b.WithLock(ctx, func(string) error { return nil })
}

// OwnFiles returns the spec's files as a task's commit should hold them after a
// landing: the plan with its ticks, and any approved document that the branch may lack.
// There is no plan while a person's edit of it awaits approval.
func (b *Branch) OwnFiles(landing specfiles.Landing) (files []lane.File) {
	b.Ledger.View(func(s *state.State) {
		for _, d := range s.Documents {
			switch {
			case !s.Spec.CommitSpec:
			case d.Phase == state.PhaseTasks && specfiles.PlanInForce(s):
				files = append(files, lane.File{Path: d.Path, Data: b.Files.Ticked(s, landing)})
			case d.Phase != state.PhaseTasks && d.Status == state.DocumentIsApproved && s.Delivery.ApprovalPending:
				files = append(files, lane.File{Path: d.Path, Data: b.Files.Bytes(s, d.Phase)})
			}
		}
	})
	return files
}

// Advance moves the branch to a commit that may change flowgate's own files. Call it inside WithLock.
func (b *Branch) Advance(ctx context.Context, from, to string, own []lane.File) error {
	// The proof must be on disk before the branch shows the work as done.
	if err := b.Ledger.Flush(ctx); err != nil {
		return err
	}
	if err := b.Pin(ctx, "landed", to); err != nil {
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

// taskCommit is a commit of ours, and the tasks that it names.
type taskCommit struct {
	commit, parent string
	keys           []string
}

func findTaskCommits(ctx context.Context, repo *git.Repo, spec, commits, trailer string) ([]taskCommit, error) {
	found, err := repo.Trailers(ctx, commits, trailer)
	var marks []taskCommit
	for _, t := range found {
		m := taskCommit{commit: t.Commit, parent: t.Parent}
		for _, value := range t.Values {
			if key, ours := strings.CutPrefix(value, spec+"/"); ours {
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
	marks, err := findTaskCommits(ctx, b.Repo, b.Spec.Name, commits, TaskTrailer)
	var keys []string
	for _, m := range marks {
		keys = append(keys, m.keys...)
	}
	return keys, err
}

// Refs is where the spec's attempts are saved.
func (b *Branch) Refs() string { return "refs/flowgate/" + b.Spec.Name }

// Pin keeps a commit that the journal will name until the run is complete. Otherwise
// git could prune it once a person has reset or rebased the branch.
func (b *Branch) Pin(ctx context.Context, name, commit string) error {
	return b.Repo.SetRef(ctx, b.NewRef(name)+"-"+commit[:12], commit)
}

// NewRef returns an unused ref for some work on a card.
func (b *Branch) NewRef(key string) string {
	seq := ledger.Read(b.Ledger, func(s *state.State) int { return s.Seq })
	// Git allows no "~" and no ".." in a ref's name.
	name := strings.NewReplacer("~", "-", "..", "_").Replace(strings.TrimSuffix(card.FileName(key), ".md"))
	ref := b.Refs() + "/" + name + "-" + strconv.Itoa(seq)
	os.Remove(filepath.Join(b.Repo.CommonDir, ref+".lock")) // the ref is this coordinator's alone, so a lock on it is a killed one's
	return ref
}
