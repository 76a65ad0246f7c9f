package lane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// submodule is one of a lane's submodules, as a clone of the user's own copy of it.
type submodule struct {
	folder        // its repo is nil if the user has not initialised the submodule
	name   string // its path in the repository around it
	commit string
}

// findSubmodules lists the submodules in a folder's index.
func findSubmodules(ctx context.Context, parent folder) ([]submodule, error) {
	if !exists(parent.path(".gitmodules")) {
		return nil, nil
	}
	entries, err := parent.git.List(ctx, "ls-files", "--stage", "-z")
	var found []submodule
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry, "160000 ")
		if !ok {
			continue
		}
		var sub submodule
		sub.commit, _, _ = strings.Cut(rest, " ")
		_, sub.name, _ = strings.Cut(rest, "\t")
		sub.dir = parent.path(sub.name)
		if source := filepath.Join(parent.repo.Root, sub.name); exists(filepath.Join(source, ".git")) {
			repo, err := git.Open(ctx, source)
			if err != nil {
				return nil, err
			}
			sub.folder = newFolder(repo, sub.dir, filepath.Join(parent.gitDir, "modules", digest(sub.name)))
		}
		found = append(found, sub)
	}
	return found, err
}

// checkOutSubmodules puts each submodule at the commit that the index names. Like
// the checkout, a lane has an empty folder for one that is not initialised.
func checkOutSubmodules(ctx context.Context, parent folder, keep Keep) ([]submodule, error) {
	subs, err := findSubmodules(ctx, parent)
	for _, sub := range subs {
		if err := sub.reset(ctx, keep); err != nil {
			return nil, fmt.Errorf("submodule %s (try `git submodule update --init --recursive` in your checkout): %w", sub.name, err)
		}
	}
	return subs, err
}

func (s submodule) reset(ctx context.Context, keep Keep) error {
	if s.repo == nil {
		return errors.Join(removeAll(s.dir), os.MkdirAll(s.dir, 0o777))
	}
	template, err := readTemplate(ctx, s.repo, "")
	if err != nil {
		return err
	}
	if err := s.checkOut(ctx, s.commit); err != nil {
		return err
	}
	// Set-up and the build may write in a submodule too, so its ignored files stay.
	if err := s.removeUntracked(ctx, max(keep, KeepIgnored), nil); err != nil {
		return err
	}
	if _, err := checkOutSubmodules(ctx, s.folder, keep); err != nil {
		return err
	}
	return template.create(s.path(".git"), s.commit, s.indexFile())
}

// stageSubmodules stages each submodule that was moved to another commit which the
// user's copy has. It returns those with any other change, which can't be saved.
func (l *clone) stageSubmodules(ctx context.Context) (edited []string, err error) {
	for _, sub := range l.submodules {
		if !isDir(sub.dir) {
			if !strings.Contains(text(l.path(".gitmodules")), sub.name) {
				_, err = l.git.Run(ctx, "update-index", "--force-remove", "--", sub.name) // as after `git rm`
			}
		} else if at, ok := sub.cleanAt(ctx); !ok {
			edited = append(edited, sub.name)
		} else if at != sub.commit {
			_, err = l.git.Run(ctx, "update-index", "--cacheinfo", "160000,"+at+","+sub.name)
		}
		if err != nil {
			return nil, err
		}
	}
	return edited, ctx.Err()
}

// cleanAt returns the commit of the user's copy whose files the submodule holds, if there is one.
func (s submodule) cleanAt(ctx context.Context) (commit string, ok bool) {
	if s.repo == nil {
		entries, _ := os.ReadDir(s.dir)
		return s.commit, len(entries) == 0
	}
	commit = s.commit
	if template, err := readTemplate(ctx, s.repo, ""); err == nil {
		if own, err := template.open(s.path(".git"), s.dir); err == nil {
			commit, _ = own.Run(ctx, "rev-parse", "--verify", "HEAD")
		}
	}
	if commit == "" || s.readIndex(ctx, commit) != nil {
		return "", false
	}
	entries, err := s.scan(ctx)
	inner, innerErr := findSubmodules(ctx, s.folder)
	return commit, err == nil && innerErr == nil && !slices.ContainsFunc(entries, func(e git.Entry) bool { return !e.Ignored }) &&
		!slices.ContainsFunc(inner, func(sub submodule) bool {
			at, ok := sub.cleanAt(ctx)
			return !ok || at != sub.commit
		})
}
