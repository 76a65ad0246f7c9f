package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An operation is one of git's commands that can stop halfway for a person.
type operation struct {
	mark   string // what it leaves in the git directory meanwhile
	name   string
	remedy string
}

var operations = []operation{
	{"rebase-merge", "rebase", "finish it with `git rebase --continue`, or drop it with `git rebase --abort`"},
	{"rebase-apply/applying", "`git am`", "finish it with `git am --continue`, or drop it with `git am --abort`"},
	{"rebase-apply", "rebase", "finish it with `git rebase --continue`, or drop it with `git rebase --abort`"},
	{"MERGE_HEAD", "merge", "finish it with `git commit`, or drop it with `git merge --abort`"},
	{"CHERRY_PICK_HEAD", "cherry-pick", "finish it with `git cherry-pick --continue`, or drop it with `git cherry-pick --abort`"},
	{"REVERT_HEAD", "revert", "finish it with `git revert --continue`, or drop it with `git revert --abort`"},
	{"sequencer", "cherry-pick or revert", "finish it, or leave it with `git cherry-pick --quit`"},
	{"BISECT_START", "bisect", "end it with `git bisect reset`"},
	{"BISECT_LOG", "bisect", "end it with `git bisect reset`"},
}

func (op operation) String() string {
	return fmt.Sprintf("a %s is in progress: %s", op.name, op.remedy)
}

func underWay(gitDir string) (operation, bool) {
	for _, op := range operations {
		if _, err := os.Lstat(filepath.Join(gitDir, op.mark)); err == nil {
			return op, true
		}
	}
	return operation{}, false
}

// Abandon forgets any rebase, merge or the like that was left halfway in the
// checkout. HEAD, the index and the files stay as they are.
func (r *Repo) Abandon() error {
	for op, ok := underWay(r.GitDir); ok; op, ok = underWay(r.GitDir) {
		if err := os.RemoveAll(filepath.Join(r.GitDir, op.mark)); err != nil {
			return err
		}
	}
	return nil
}

// detachedFrom finds a rebase or bisect that will return to branch. Git counts
// such a branch as checked out nowhere, yet moving it would wreck the rebase.
func (r *Repo) detachedFrom(branch string) (operation, bool) {
	for _, gitDir := range r.gitDirs() {
		if returnsTo(gitDir, branch) {
			return underWay(gitDir)
		}
	}
	return operation{}, false
}

// gitDirs are the git directories of all the repository's worktrees.
func (r *Repo) gitDirs() []string {
	gitDirs := []string{r.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, dir := range linked {
		gitDirs = append(gitDirs, filepath.Join(r.CommonDir, "worktrees", dir.Name()))
	}
	return gitDirs
}

func returnsTo(gitDir, branch string) bool {
	for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
		name, err := os.ReadFile(filepath.Join(gitDir, file))
		if err == nil && strings.TrimPrefix(strings.TrimSpace(string(name)), heads) == branch {
			return true
		}
	}
	return false
}
