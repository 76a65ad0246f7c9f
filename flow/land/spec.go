package land

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/flow/subject"
	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/state"
)

// CommitsWithNextTask reports whether an approved plan waits for the next task's commit instead of
// getting its own. That is so for a small job, and for any change to a plan that is under way.
func CommitsWithNextTask(s *state.State) bool {
	return s.Phase() == state.PhaseRun && (s.Small() || s.HasLanded())
}

// CommitSpec commits what the branch lacks of the approved documents, the
// plan's ticks and the run's experience.
func (b *Branch) CommitSpec(ctx context.Context) error {
	var needed bool // by the cards, which read the documents from the branch
	var prepared bool
	var version string
	b.Ledger.View(func(s *state.State) {
		needed, prepared, version = s.Delivery.ApprovalPending && s.Prepared && !CommitsWithNextTask(s), s.Prepared, pendingVersion(s)
	})
	err := b.WithLock(ctx, func(tip string) error { return b.commitSpec(ctx, tip) })
	_, refused := errors.AsType[*lane.HookRefused](err)
	_, badSubject := errors.AsType[*SubjectRefused](err)
	_, inTheWay := errors.AsType[*git.InTheWay](err)
	switch {
	case !refused && !badSubject && !inTheWay && !errors.Is(err, errHooksBroken):
		return err
	case needed:
		return fmt.Errorf("the spec's documents were not committed: %w\nFix that and `flowgate run`, or resume with `flowgate run --no-commit-spec`", err)
	}
	notice := fmt.Sprintf("the spec's files wait for a later commit: %v", err)
	if !prepared && !inTheWay {
		// Until the tasks gate no lane is set up, so a hook may only lack its tools.
		notice = "a git hook refused the spec's documents, so they wait for a later commit, when lanes are set up"
	}
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		// A document that was approved meanwhile still gets its commit, which includes these files.
		tx.Record(&state.Noticed{Text: notice}, &state.SpecCommitted{More: pendingVersion(tx.State) != version})
		return nil
	})
}

func (b *Branch) commitSpec(ctx context.Context, tip string) error {
	version := ledger.Read(b.Ledger, pendingVersion)
	files, names, err := b.uncommittedFiles(ctx, tip)
	if err != nil {
		return err
	}
	done := &state.SpecCommitted{}
	if len(files) > 0 {
		name, what := filepath.Base(b.Spec.Name), strings.Join(names, ", ")
		wording := subject.Subject{Written: "docs(" + name + "): record " + what, Text: "record the " + what + " of " + name, Paths: []string{files[0].Path}}
		var made preparedCommit
		made, err = b.commitNow(ctx, lane.Replay{Base: tip, Work: tip, Onto: tip, Files: files}, message{Subject: wording})
		done.Commit, done.Subject = made.commit, made.subject
	}
	if err != nil {
		return err
	}
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		done.More = pendingVersion(tx.State) != version
		tx.Record(done)
		return nil
	})
}

// pendingVersion returns a value that changes whenever there is more to commit.
func pendingVersion(s *state.State) string {
	var approved []string
	for _, d := range s.Documents {
		if d.Status == state.DocumentIsApproved {
			approved = append(approved, d.Approval.Hash)
		}
	}
	return fmt.Sprint(len(s.Experience.Captured), s.Accepted, approved, s.Progress().Done)
}

// uncommittedFiles returns our files that differ from a commit's, and what to call them.
func (b *Branch) uncommittedFiles(ctx context.Context, commit string) (files []lane.File, names []string, err error) {
	if !b.Spec.CommitSpec {
		return nil, nil, nil
	}
	for _, file := range b.approved() {
		had, _, err := b.Repo.Show(ctx, commit, file.Path)
		if err != nil {
			return nil, nil, err
		}
		if doc.Text(had) != doc.Text(file.Data) {
			files, names = append(files, file), append(names, strings.TrimSuffix(filepath.Base(file.Path), ".md"))
		}
	}
	learned, err := b.learned(ctx)
	if len(learned) > 0 {
		files, names = append(files, learned...), append(names, "experience")
	}
	return files, names, err
}

func (b *Branch) approved() []lane.File {
	var files []lane.File
	b.Ledger.View(func(s *state.State) {
		for _, d := range s.Documents {
			// A plan that is not yet in force may lack ticks that it is about to get.
			if d.Status == state.DocumentIsApproved && (d.Phase != state.PhaseTasks || specfiles.PlanInForce(s)) {
				files = append(files, lane.File{Path: d.Path, Data: b.Files.Bytes(s, d.Phase)})
			}
		}
	})
	return files
}

// learned returns the files of the experience that this run has captured.
func (b *Branch) learned(ctx context.Context) ([]lane.File, error) {
	var ids []string
	for _, entry := range ledger.Read(b.Ledger, func(s *state.State) []state.Entry { return slices.Clone(s.Experience.Captured) }) {
		ids = append(ids, entry.ID)
	}
	dir := spec.ExperienceDir("")
	if len(ids) == 0 || b.Repo.Ignored(ctx, dir) {
		return nil, nil
	}
	library, err := b.Files.Library()
	if err != nil {
		return nil, err
	}
	stored, err := library.Files(ids)
	files := make([]lane.File, len(stored))
	for i, file := range stored {
		files[i] = lane.File{Path: filepath.Join(dir, file.Name), Data: file.Data}
	}
	return files, err
}

// Push sends the branch to its remote. A failure is only recorded.
func (b *Branch) Push(ctx context.Context) error {
	var pushed state.Pushed
	b.Ledger.View(func(s *state.State) { pushed.Commit, pushed.Commits = s.Delivery.Tip, s.Delivery.Unpushed })
	if err := b.Repo.Push(ctx, b.Spec.Branch); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		pushed.Error = err.Error()
	}
	return b.Ledger.Record(&pushed)
}
