package git

import (
	"context"
	"errors"
)

// ErrNoCommits means that a repository has nothing for a branch to start from.
var ErrNoCommits = errors.New(`this repository has no commits yet: make the first with git commit --allow-empty -m "Start"`)

// Create makes dir a repository, unless it is in one, and gives that an empty
// first commit, unless it has one. No file is added, and what is staged stays staged.
func Create(ctx context.Context, dir string) error {
	if _, err := Identity(ctx, dir); err != nil {
		return err
	}
	git := Runner{Dir: dir}
	_, err := Open(ctx, dir)
	if errors.Is(err, ErrNoRepository) {
		_, err = git.Run(ctx, "init", "--quiet")
	}
	if err != nil {
		return err
	}
	if born, err := git.holds(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); err != nil || born {
		return err
	}
	_, err = git.Run(ctx, "commit", "--quiet", "--allow-empty", "--only", "--message", "Start")
	return err
}
