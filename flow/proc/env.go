package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// gitVars would point a child's git at the repository that started us, as when
// flowgate runs from a hook or an alias, or change how it reads paths and prints diffs.
var gitVars = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// WithoutGitVars returns a copy of env, or of our own environment if env is nil,
// without the variables that would lead git away from the folder it is started in.
func WithoutGitVars(env []string) []string {
	return slices.DeleteFunc(Environ(env), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(gitVars, name)
	})
}

// environment keeps the marks that we carry ourselves, so that a flowgate that
// runs us as a check can still end our children.
func environment(c Cmd, mark string) []string {
	env := WithoutGitVars(c.Env)
	if filepath.IsAbs(c.Dir) {
		env = append(env, "PWD="+c.Dir)
	}
	return append(env, markVar+"="+strings.Join(append(ownMarks(), mark), ","))
}

// Environ returns a copy of env, or of our own environment if env is nil, with more settings.
func Environ(env []string, more ...string) []string {
	if env == nil {
		env = os.Environ()
	}
	return append(append([]string{}, env...), more...)
}

// Getenv returns a variable's value in env, where nil means our own environment.
func Getenv(env []string, name string) string {
	if env == nil {
		return os.Getenv(name)
	}
	for _, setting := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}

// LookPath finds a program as Run does: in env's PATH, or in ours if env has
// none. Relative entries are skipped, so a repository cannot supply a program.
func LookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	search := Getenv(env, "PATH")
	if search == "" {
		search = os.Getenv("PATH")
	}
	for _, dir := range filepath.SplitList(search) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
