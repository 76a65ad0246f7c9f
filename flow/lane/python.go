package lane

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// pythonProjects are the files that make a folder an installable project.
var pythonProjects = []string{"pyproject.toml", "setup.py", "setup.cfg"}

// VenvIn names the virtual environment in a project's folder, or is "".
func VenvIn(dir string) string {
	for _, name := range []string{".venv", "venv", "env", ".env"} {
		if exists(filepath.Join(dir, name, "pyvenv.cfg")) {
			return name
		}
	}
	return ""
}

// venvs lists the lane's virtual environments: the project's own first, and then those that set-up made in other folders.
func (l *clone) venvs() (found []string) {
	project := l.pool.opts.Subproject
	if name := VenvIn(l.path(project)); name != "" {
		found = append(found, filepath.Join(project, name))
	}
	for _, made := range slices.Sorted(maps.Keys(l.install.Made)) {
		if !slices.Contains(found, made) && exists(l.path(made+"/pyvenv.cfg")) {
			found = append(found, made)
		}
	}
	return found
}

// Env is what to add to the environment of agents and checks, so that they run
// the lane's code and tools rather than the checkout's.
func (l *clone) Env() []string {
	var env, programs, modules []string
	venvs, project := l.venvs(), l.path(l.pool.opts.Subproject)
	has := func(name string) bool { return exists(filepath.Join(project, name)) }
	for _, venv := range venvs {
		programs = append(programs, l.path(venv+"/bin"))
	}
	if len(venvs) == 1 || VenvIn(project) != "" {
		env = append(env, "VIRTUAL_ENV="+l.path(venvs[0]))
	}
	if VenvIn(project) == "" && slices.ContainsFunc(pythonProjects, has) {
		// An environment elsewhere may have the checkout installed in editable
		// mode, and PYTHONPATH is searched before that.
		if has("src") && !has("src/__init__.py") {
			modules = append(modules, filepath.Join(project, "src"))
		}
		modules = append(modules, project)
	}
	return slices.Concat(env, l.searchPath("PATH", programs), l.searchPath("PYTHONPATH", modules))
}

// searchPath sets a list of folders so that first comes first, and the lane's
// copy of a folder in the checkout comes before that folder.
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
func (l *clone) relocateVenv(venv string) error {
	if !isDir(l.path(venv)) {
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
