package land_test

import (
	"errors"
	"syscall"
	"testing"

	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// withFullDisk runs a function while this process can make no file grow.
func withFullDisk(t *testing.T, run func()) {
	t.Helper()
	var usual syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual)
	if err == nil {
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1, Max: usual.Max})
	}
	if err == nil {
		run()
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestBranchMovesOnlyOnceAllThatWasRecordedIsOnDisk(t *testing.T) {
	p := planned(t, "", task("1.1"))
	p.Adopt(planFile)
	lock, err := p.Flow.Journal(p.Name).Lock()
	if err != nil {
		t.Fatal(err)
	}
	journal, err := ledger.Open(lock)
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	branch := &land.Branch{Repo: p.Flow.Repo, Ledger: journal, Spec: ledger.Read(journal, func(s *state.State) state.Spec { return s.Spec })}
	advance := func() error {
		tip := p.Git("rev-parse", planBranch)
		return branch.Advance(t.Context(), tip, p.Git("commit-tree", "-p", tip, "-m", "work", tip+"^{tree}"), nil)
	}
	if err := errors.Join(journal.Notice("the first proof"), advance()); err != nil {
		t.Fatal(err)
	}

	// The state in memory now has an event that a crash would forget, though the disk has room again.
	withFullDisk(t, func() { _ = journal.Notice("the second proof") })
	err = advance()

	if !errors.Is(err, syscall.EFBIG) {
		t.Errorf("the landing gave %v, want the journal's error", err)
	}
	equal(t, "the branch", subjects(p, planBranch), "work")
}
