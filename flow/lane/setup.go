package lane

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// CheckoutVar tells a set-up command where the user's checkout is.
const CheckoutVar = "FLOWGATE_CHECKOUT"

// An installer installs what its lockfile pins, and leaves that file alone.
// Its signs are the words by which a plan shows that it will be needed.
type installer struct{ lockfile, signs, command string }

// The installers of each language, in order of preference.
var (
	nodeInstallers = []installer{
		{"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile --prefer-offline"},
		{"bun.lock", "bun", "bun install --frozen-lockfile"},
		{"bun.lockb", "", "bun install --frozen-lockfile"},
		{"yarn.lock", "yarn", "yarn install --frozen-lockfile"},
		{"npm-shrinkwrap.json", "", npmCI},
		{"package-lock.json", "npm npx package.json", npmCI},
	}
	// Poetry, PDM and Pipenv would install into an active environment: the user's.
	pythonInstallers = []installer{
		{"uv.lock", "uv", "uv sync --frozen"},
		{"poetry.lock", "poetry Poetry", deactivated + "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"},
		{"pdm.lock", "pdm", deactivated + "pdm sync"},
		{"Pipfile.lock", "pipenv Pipfile", deactivated + "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"},
	}
	otherInstallers = []installer{
		{"Gemfile.lock", "Gemfile", "bundle install"},
		{"composer.lock", "composer.json", "composer install --no-interaction"},
		{"mix.lock", "mix.exs", "mix deps.get"},
	}
)

const (
	npmCI       = "npm ci --prefer-offline --no-audit --no-fund"
	deactivated = "env -u VIRTUAL_ENV -u CONDA_PREFIX "
)

// PinsDependencies reports whether a file says which dependencies to install.
func PinsDependencies(file string) bool {
	name := path.Base(file)
	if name == "package.json" || slices.Contains(pythonProjects, name) {
		return true
	}
	if strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt") {
		return true
	}
	return slices.ContainsFunc(slices.Concat(nodeInstallers, pythonInstallers, otherInstallers), func(i installer) bool { return i.lockfile == name })
}

// Setup is the command that readies a lane for a plan, if there is one yet: the
// configured command, or the default.
func Setup(root string, configured *string, plan string) string {
	if configured != nil {
		return *configured
	}
	return DefaultSetup(root, plan)
}

// DefaultSetup is the command that installs the dependencies of the project at
// root into a lane, or "" where its tools need none, as with Go and cargo. With
// no lockfile, only the checkout knows which versions work, so they are copied.
//
// An installer that only the plan speaks of waits for its lockfile, so that it
// can be approved before the first task has made one.
func DefaultSetup(root, plan string) string {
	words := strings.FieldsFunc(plan, func(r rune) bool { return !unicode.IsLetter(r) && r != '.' && r != '-' })
	var steps []string
	foresee := func(present []string, installers ...installer) {
		var branches []string
		for _, i := range installers {
			if slices.ContainsFunc(words, i.namedBy) {
				branches = append(branches, "if test -f "+i.lockfile+"; then "+i.command+";")
			}
		}
		if steps = append(steps, present...); len(present) == 0 && len(branches) > 0 {
			steps = append(steps, strings.Join(branches, " el")+" fi")
		}
	}
	foresee(nodeSetup(root), nodeInstallers...)
	foresee(pythonSetup(root), pythonInstallers...)
	for _, i := range otherInstallers {
		foresee(firstInstaller(root, i), i)
	}
	return strings.Join(steps, " && ")
}

// namedBy reports whether a word of a plan is the installer's lockfile, its
// program, or a file that leads to it.
func (i installer) namedBy(word string) bool {
	word = strings.TrimRight(word, ".")
	return word == i.lockfile || slices.Contains(strings.Fields(i.signs), word)
}

func firstInstaller(root string, installers ...installer) []string {
	for _, i := range installers {
		if exists(filepath.Join(root, i.lockfile)) {
			return []string{i.command}
		}
	}
	return nil
}

func nodeSetup(root string) []string {
	has := func(name string) bool { return exists(filepath.Join(root, name)) }
	if has("yarn.lock") && has(".yarnrc.yml") {
		return []string{"yarn install --immutable"}
	}
	if steps := firstInstaller(root, nodeInstallers...); steps != nil || !has("node_modules") {
		// A lockfile that the project ignores never reaches a lane.
		if len(steps) == 1 && steps[0] == npmCI && strings.Contains(text(filepath.Join(root, ".gitignore")), "package-lock.json") {
			return copiedNodeModules(root)
		}
		return steps
	}
	return copiedNodeModules(root)
}

func copiedNodeModules(root string) []string {
	var steps []string
	if exists(filepath.Join(root, "node_modules")) {
		steps = append(steps, copyStep("node_modules"))
	}
	if exists(filepath.Join(root, "package.json")) {
		steps = append(steps, "(npm ls >/dev/null 2>&1 || npm install --no-package-lock --no-audit --no-fund)")
	}
	return steps
}

func pythonSetup(root string) []string {
	if steps := firstInstaller(root, pythonInstallers...); steps != nil {
		return steps
	}
	venv := venvIn(root)
	if venv == "" {
		return nil // the packages are the system's; Env puts the lane's code first
	}
	steps := []string{copyStep(venv)}
	// An older editable install keeps its metadata beside the code, ignored.
	for _, pattern := range []string{"*.egg-info", "src/*.egg-info"} {
		names, _ := fs.Glob(os.DirFS(root), pattern)
		for _, name := range names {
			if quoted, err := syntax.Quote(name, syntax.LangPOSIX); err == nil && quoted == name && name[0] != '-' {
				steps = append(steps, copyStep(name))
			}
		}
	}
	if exists(filepath.Join(root, "requirements.txt")) && exists(filepath.Join(root, venv, "bin", "pip")) {
		steps = append(steps, venv+"/bin/python -m pip install --quiet --disable-pip-version-check -r requirements.txt")
	}
	return steps
}

// copyStep copies under another name first, so that half a copy never counts.
func copyStep(dir string) string {
	return strings.ReplaceAll(`(test -d DIR || { rm -rf DIR.part && cp -RPp "$`+CheckoutVar+`/DIR/." DIR.part && mv DIR.part DIR; })`, "DIR", dir)
}
