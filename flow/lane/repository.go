package lane

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// template is what a lane's own repository copies from the user's.
type template struct {
	repo   *git.Repo
	branch string
	config []byte
	files  []File
	sparse bool
}

// withheld are the settings that a lane's repository doesn't get: those that lead
// to a remote, and those about how the user's own repository is stored.
var withheld = []string{
	"remote.", "branch.", "submodule.", "credential.", "http.", "url.", "include.", "includeif.", "maintenance.",
	"core.worktree", "core.bare", "core.hookspath", "core.fsmonitor", "core.splitindex", "index.sparse", "extensions.", "lfs.storage", "lfs.url",
}

// laneSettings keep an agent's git from asking for a passphrase, and from starting work in the background.
var laneSettings = []git.Setting{
	{Key: "commit.gpgsign", Value: "false"}, {Key: "tag.gpgsign", Value: "false"},
	{Key: "gc.auto", Value: "0"}, {Key: "maintenance.auto", Value: "false"}, {Key: "core.fsmonitor", Value: ""},
}

func readTemplate(ctx context.Context, repo *git.Repo, branch string) (*template, error) {
	settings, err := repo.Settings(ctx)
	if err != nil {
		return nil, err
	}
	t := &template{repo: repo, branch: branch}
	settings = slices.DeleteFunc(settings, func(s git.Setting) bool {
		return s.Key != "extensions.objectformat" && slices.ContainsFunc(withheld, func(prefix string) bool { return strings.HasPrefix(s.Key, prefix) })
	})
	for _, setting := range append(settings, laneSettings...) {
		t.config = append(t.config, setting.String()...)
		if setting.Key == "core.sparsecheckout" {
			t.sparse = setting.Value != "false"
		}
	}
	// Copies of the user's refs serve `git describe` and `git diff origin/main`.
	refs, err := git.Runner{Dir: repo.Root}.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	t.files = []File{{"objects/info/alternates", []byte(filepath.Join(repo.CommonDir, "objects") + "\n")}, {"config", t.config}}
	if refs != "" {
		t.files = append(t.files, File{"packed-refs", []byte(refs + "\n")})
	}
	for name, dir := range map[string]string{
		"shallow": repo.CommonDir, "info/exclude": repo.CommonDir, "info/attributes": repo.CommonDir, "info/sparse-checkout": repo.GitDir,
	} {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			t.files = append(t.files, File{name, data})
		}
	}
	return t, err
}

// create replaces whatever is at gitDir by a new repository, laid out as
// gitrepository-layout(5) says. It reads the user's objects, and has its own refs,
// stash and settings, a copy of an index, and no remote.
func (t *template) create(gitDir, head, index string) error {
	if err := errors.Join(removeAll(gitDir), os.MkdirAll(filepath.Join(gitDir, "refs"), 0o777)); err != nil {
		return err
	}
	refs := []File{{"HEAD", []byte(head + "\n")}}
	if t.branch != "" {
		refs = []File{{"HEAD", []byte("ref: refs/heads/" + t.branch + "\n")}, {"refs/heads/" + t.branch, []byte(head + "\n")}}
	}
	root, err := os.OpenRoot(gitDir)
	if err != nil {
		return err
	}
	defer root.Close()
	return errors.Join(writeFiles(gitDir, slices.Concat(t.files, refs)), copyInto(root, "index", index), t.repo.Link("git-crypt", gitDir))
}

// open returns a runner for a repository that create made and an agent has used.
// Its settings are first put back as they were, so none of the agent's is read.
func (t *template) open(gitDir, workTree string) (git.Runner, error) {
	if !isDir(gitDir) {
		return git.Runner{}, ErrVoid
	}
	err := errors.Join(writeFiles(gitDir, t.files[:2]), removeAll(filepath.Join(gitDir, "commondir")))
	return git.Runner{Dir: workTree, Env: []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + workTree}}, err
}
