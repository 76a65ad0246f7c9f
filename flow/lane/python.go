package lane

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// pythonProjects are the files that make a folder an installable project.
var pythonProjects = []string{"pyproject.toml", "setup.py", "setup.cfg"}

// venvIn names the virtual environment at the top of a project, or is "".
func venvIn(root string) string {
	for _, name := range []string{".venv", "venv", "env", ".env"} {
		if exists(filepath.Join(root, name, "pyvenv.cfg")) {
			return name
		}
	}
	return ""
}

// Env is what to add to the environment of agents and checks, so that they run
// the lane's code and tools rather than the checkout's.
func (l *clone) Env() []string {
	var env, programs, modules []string
	if venv := venvIn(l.dir); venv != "" {
		env = append(env, "VIRTUAL_ENV="+l.path(venv))
		programs = append(programs, l.path(venv+"/bin"))
	} else if slices.ContainsFunc(pythonProjects, func(name string) bool { return exists(l.path(name)) }) {
		// An environment elsewhere may have the checkout installed in editable
		// mode, and PYTHONPATH is searched before that.
		if exists(l.path("src")) && !exists(l.path("src/__init__.py")) {
			modules = append(modules, l.path("src"))
		}
		modules = append(modules, l.dir)
	}
	return slices.Concat(env, l.searchPath("PATH", programs), l.searchPath("PYTHONPATH", modules))
}

// searchPath sets a list of folders so that first comes first, and the lane's
// twin of a folder in the checkout comes before that folder.
func (l *clone) searchPath(name string, first []string) []string {
	dirs := first
	for _, dir := range filepath.SplitList(os.Getenv(name)) {
		if rel, err := filepath.Rel(l.pool.repo.Root, dir); err == nil && filepath.IsLocal(rel) && exists(l.path(rel)) {
			dirs = append(dirs, l.path(rel))
		}
		dirs = append(dirs, dir)
	}
	value := strings.Join(dirs, string(filepath.ListSeparator))
	if value == os.Getenv(name) {
		return nil
	}
	return []string{name + "=" + value}
}

// relocateVenv makes a virtual environment that was copied from the checkout
// the lane's own: its scripts and editable installs hold absolute paths.
func (l *clone) relocateVenv() error {
	venv := venvIn(l.dir)
	if info, err := os.Lstat(l.path(venv)); venv == "" || err != nil || !info.IsDir() {
		return nil // a link would lead to the user's own
	}
	checkout := regexp.MustCompile(`(?m)` + regexp.QuoteMeta(l.pool.repo.Root) + `([/"'\s]|$)`)
	lane := strings.ReplaceAll(l.dir, "$", "$$") + "$1"
	const packages = "lib/*/site-packages/"
	for _, pattern := range []string{"bin/*", packages + "*.pth", packages + "*.egg-link", packages + "_*editable*.py"} {
		names, _ := fs.Glob(os.DirFS(l.path(venv)), pattern)
		for _, name := range names {
			file := filepath.Join(l.dir, venv, name)
			if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largestSettings {
				continue
			}
			if content := text(file); checkout.MatchString(content) && !strings.ContainsRune(content, 0) {
				if err := os.WriteFile(file, []byte(checkout.ReplaceAllString(content, lane)), 0); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
