package flow

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/spec"
	"flowgate/state"
	"flowgate/state/journal"
)

// RepoStatus says where a new spec could go, and what its agents would not see.
func (p *Project) RepoStatus(ctx context.Context) (control.RepoStatus, error) {
	branch, err := p.Repo.Branch(ctx)
	if err != nil {
		return control.RepoStatus{}, err
	}
	status := control.RepoStatus{Branch: branch, Places: []control.Place{control.NewBranch, control.NewWorktree}}
	if branch != "" && !p.Repo.IsDefault(ctx, branch) {
		status.Places = slices.Insert(status.Places, 0, control.ThisBranch)
	}
	if p.inUse() {
		status.Places = slices.Insert(slices.DeleteFunc(status.Places, func(p control.Place) bool { return p == control.NewWorktree }), 0, control.NewWorktree)
	}
	status.Unseen, err = p.Repo.Uncommitted(ctx)
	return status, err
}

// inUse reports whether a spec is at work in this checkout.
func (p *Project) inUse() bool {
	names, _ := journal.Names(p.Repo.CommonDir) // if they can't be listed, starting one fails too
	return slices.ContainsFunc(names, func(name string) bool {
		if !p.Journal(name).Running() {
			return false
		}
		s, err := p.Journal(name).Load()
		return err == nil && s.Spec.Root == p.Repo.Root && !s.Finished()
	})
}

// chooseBranch gives a spec its branch and its checkout, which it returns.
func (p *Project) chooseBranch(ctx context.Context, s *state.Spec, place control.Place) (*git.Repo, error) {
	status, err := p.RepoStatus(ctx)
	if err != nil {
		return nil, err
	}
	if place = cmp.Or(place, status.Places[0]); !slices.Contains(status.Places, place) {
		return nil, fmt.Errorf("flowgate never commits to %s: choose a new branch or worktree", cmp.Or(status.Branch, "a detached HEAD"))
	}
	if info, err := os.Stat(spec.Dir(p.Repo.Root, "")); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("flowgate keeps its files in a folder called %s, and that is a file here: rename it", spec.Folder)
	}
	s.Subproject = p.subprojectOf(ctx, *s)
	s.Unseen = withoutSpecFiles(*s, status.Unseen)
	if s.InPlace && place != control.NewWorktree && len(s.Unseen) > 0 {
		return nil, notClean(s.Unseen)
	}
	const most = 50
	repo, name := p.Repo, filepath.Base(s.Name)
	s.Unseen = s.Unseen[:min(most, len(s.Unseen))]
	prefix := "feat/"
	if repo.HasBranch(ctx, "feat") {
		prefix = "feat-" // git can't have both a branch and a folder of that name
	}
	s.Branch = unused(prefix+name, func(branch string) bool { return repo.HasBranch(ctx, branch) })
	s.From = status.Branch
	switch {
	case place == control.ThisBranch:
		s.Branch, s.From = status.Branch, ""
	case place == control.NewBranch:
		err = repo.Switch(ctx, s.Branch)
	case onDisk(repo.Root, s.Gates):
		// Its documents are in this checkout, which is another spec's: only a ref will move.
		_, err = git.Runner{Dir: repo.Root}.Run(ctx, "branch", "--", s.Branch)
	default:
		path := unused(repo.Root+"-"+name, exists)
		if err = repo.AddWorktree(ctx, path, s.Branch); err == nil {
			repo, err = git.Open(ctx, path)
		}
		if err == nil {
			err = lane.CopyIncluded(ctx, p.Repo, repo)
		}
	}
	if err != nil {
		return nil, err
	}
	s.Root = repo.Root
	s.Base, err = repo.Tip(ctx, s.Branch)
	return repo, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func onDisk(root string, gates []state.Gate) bool {
	return slices.ContainsFunc(gates, func(g state.Gate) bool { return filepath.IsAbs(g.Path) || exists(filepath.Join(root, g.Path)) })
}

// withoutSpecFiles leaves the spec's own files out of a list of uncommitted paths.
func withoutSpecFiles(s state.Spec, paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		// Other tools commit the notes and the state file, which are ours to write.
		own := filepath.Dir(path) == s.Dir && slices.Contains(spec.Files(), filepath.Base(path))
		return own || strings.HasPrefix(path, spec.ExperienceDir("")) || slices.ContainsFunc(s.Gates, func(g state.Gate) bool {
			return g.Path == path || strings.HasSuffix(path, "/") && strings.HasPrefix(g.Path, path)
		})
	})
}

func notClean(paths []string) error {
	return fmt.Errorf("--in-place needs a clean checkout, or your changes would join a task's commit: commit or stash %s", strings.Join(paths[:min(5, len(paths))], ", "))
}
