package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// privateSettings make git trust nothing but the files themselves, and keep it out of submodules.
var privateSettings = []string{
	"core.ignoreStat=false", "core.fsmonitor=", "core.untrackedCache=false", "core.splitIndex=false", "index.sparse=false",
	"core.checkStat=default", "core.trustctime=true", "core.safecrlf=false", "submodule.recurse=false", "checkout.workers=0",
}

// Private returns a runner for the files in workTree that has the checkout's
// objects, settings and filters, but keeps its index and HEAD in gitDir. It never
// reads a .git inside workTree, so nothing that an agent wrote there can affect it.
// MakePrivate must have made gitDir.
func (r *Repo) Private(gitDir, workTree string) Runner {
	return Runner{Dir: workTree, Config: privateSettings, Env: []string{"GIT_DIR=" + gitDir, "GIT_COMMON_DIR=" + r.CommonDir, "GIT_WORK_TREE=" + workTree}}
}

// MakePrivate makes gitDir for Private, with HEAD at a commit. It has the layout
// of a linked worktree's, but the repository has no record of it.
func (r *Repo) MakePrivate(gitDir, head string) error {
	if err := os.MkdirAll(filepath.Join(gitDir, "info"), 0o700); err != nil {
		return err
	}
	for _, name := range []string{"config.worktree", "info/sparse-checkout", "git-crypt"} {
		if err := r.Link(name, gitDir); err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(gitDir, "commondir"), []byte(r.CommonDir+"\n"), 0o600),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(head+"\n"), 0o600),
	)
}

// Link makes an entry of the checkout's own git directory appear in another, if there is one.
func (r *Repo) Link(name, gitDir string) error {
	source, link := filepath.Join(r.GitDir, name), filepath.Join(gitDir, name)
	if _, err := os.Stat(source); err != nil {
		return os.RemoveAll(link)
	}
	if target, _ := os.Readlink(link); target == source {
		return nil
	}
	return errors.Join(os.RemoveAll(link), os.Symlink(source, link))
}

// Setting is one line of git's configuration.
type Setting struct{ Key, Value string }

// Settings lists the configuration that applies in the checkout, from every file, in order.
func (r *Repo) Settings(ctx context.Context) ([]Setting, error) {
	out, err := r.git().plain(ctx, "config", "--list", "--includes", "-z")
	var settings []Setting
	for record := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		if key != "" {
			settings = append(settings, Setting{key, value})
		}
	}
	return settings, err
}

// String gives the setting as a configuration file has it.
func (s Setting) String() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	section, rest, _ := strings.Cut(s.Key, ".")
	if dot := strings.LastIndex(rest, "."); dot >= 0 {
		section, rest = section+` "`+escape(rest[:dot])+`"`, rest[dot+1:]
	}
	return "[" + section + "]\n\t" + rest + ` = "` + escape(s.Value) + "\"\n"
}
