package detect

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/lane"
)

// An installer installs what its lockfile pins, and leaves that file alone.
type installer struct{ lockfile, program, command string }

// A language is one family of package managers.
type language struct {
	manifests  []string
	installers []installer // in order of preference
	// packagesIn names the folder of installed packages that a folder of the checkout has, or is "".
	packagesIn func(p *Project, dir string) string
	// withoutInstaller is the set-up of a folder that has no lockfile, or whose lockfile's program is not installed.
	withoutInstaller func(p *Project, dir string) string
	// unlocked is the branches of a shell's `if` that set up a folder in which a plan will make a project with no lockfile.
	unlocked func(p *Project, dir string, plan planMentions) []string
}

const (
	npmFlags = " --no-audit --no-fund"
	npmCI    = "npm ci --prefer-offline" + npmFlags
	// Poetry, PDM and Pipenv would install into an active environment: the user's.
	deactivated = "env -u VIRTUAL_ENV -u CONDA_PREFIX "
)

var nodeInstallers = []installer{
	{"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile --prefer-offline"},
	{"bun.lock", "bun", "bun install --frozen-lockfile"},
	{"bun.lockb", "bun", "bun install --frozen-lockfile"},
	{"yarn.lock", "yarn", "yarn install --frozen-lockfile"},
	{"npm-shrinkwrap.json", "npm", npmCI},
	{"package-lock.json", "npm", npmCI},
}

var pythonManifests = []string{"pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile"}

var languages = []language{
	{[]string{"package.json"}, nodeInstallers, folderNamed("node_modules"), (*Project).nodeWithoutInstaller, unlockedNode},
	{pythonManifests, []installer{
		{"uv.lock", "uv", "uv sync --frozen"},
		{"poetry.lock", "poetry", deactivated + "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"},
		{"pdm.lock", "pdm", deactivated + "pdm sync"},
		{"Pipfile.lock", "pipenv", deactivated + "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"},
	}, (*Project).venv, (*Project).copyVenv, unlockedPython},
	simpleLanguage("Gemfile", installer{"Gemfile.lock", "bundle", "bundle install"}, "vendor/bundle"),
	simpleLanguage("composer.json", installer{"composer.lock", "composer", "composer install --no-interaction"}, "vendor"),
	simpleLanguage("mix.exs", installer{"mix.lock", "mix", "mix deps.get"}, "deps"),
}

func folderNamed(name string) func(*Project, string) string {
	return func(p *Project, dir string) string {
		if p.onDisk(dir, name) {
			return name
		}
		return ""
	}
}

func simpleLanguage(manifest string, i installer, packages string) language {
	packagesIn := folderNamed(packages)
	return language{
		manifests: []string{manifest}, installers: []installer{i}, packagesIn: packagesIn,
		withoutInstaller: func(p *Project, dir string) string { return p.copyStep(dir, packagesIn(p, dir)) },
		unlocked:         func(*Project, string, planMentions) []string { return nil },
	}
}

// setup installs the dependencies of each part of the project. It is "" where the tools need none, as with Go and Cargo.
func (p *Project) setup(plan planMentions) string {
	var steps []string
	for _, l := range languages {
		var covered []string // the folders that have a step
		below := func(dir string) bool {
			return slices.ContainsFunc(covered, func(parent string) bool { return within(dir, parent) })
		}
		workspace := p.workspaceOf(l)
		for _, dir := range p.folders {
			locked := p.lockedBy(dir, l.installers)
			inUse := within(dir, p.dir) && l.packagesIn(p, dir) != ""
			// Without a lockfile of its own, a folder below a project is a member of that one's workspace.
			if dir != workspace && !p.isPart(dir, plan) && !inUse || len(locked) == 0 && (!p.tracks(dir, l.manifests...) || below(dir)) {
				continue
			}
			if step := p.install(dir, l, locked); step != "" {
				steps, covered = append(steps, p.in(dir, step)), append(covered, dir)
			}
		}
		for _, rel := range plan.manifestFolders() {
			dir := path.Join(p.dir, rel)
			member := below(dir) && (rel == "." || p.isWorkspace(workspace)) || rel != "." && plan.namesAny("workspace", "workspaces")
			if !member && !slices.Contains(covered, dir) && len(p.lockedBy(dir, l.installers)) == 0 {
				steps = append(steps, p.setUpPlannedProject(dir, l, plan))
			}
		}
	}
	return sequence(steps...)
}

// workspaceOf is the folder in which a language's dependencies are installed for the project: the nearest with a lockfile, from its own upwards.
func (p *Project) workspaceOf(l language) string {
	for dir := p.dir; p.tracks(p.dir, l.manifests...); dir = path.Dir(dir) {
		if len(p.lockedBy(dir, l.installers)) > 0 || l.manifests[0] == "package.json" && p.isWorkspace(dir) {
			return dir
		}
		if dir == "." {
			break
		}
	}
	return p.dir
}

func (p *Project) lockedBy(dir string, installers []installer) []installer {
	return slices.DeleteFunc(slices.Clone(installers), func(i installer) bool { return !p.tracks(dir, i.lockfile) })
}

func (p *Project) install(dir string, l language, locked []installer) string {
	for _, i := range locked {
		switch {
		case !installed(i.program):
		case i.program == "yarn" && p.onDisk(dir, ".yarnrc.yml"):
			return "yarn install --immutable"
		default:
			return i.command
		}
	}
	return l.withoutInstaller(p, dir)
}

// setUpPlannedProject sets up a folder in which the plan will make a project. Each branch waits
// for its file, so that the command can be approved before the first task has made one.
func (p *Project) setUpPlannedProject(dir string, l language, plan planMentions) string {
	rel := p.relative(dir)
	named := plan.namesIn(rel, l.manifests...)
	var branches []string
	for i, candidate := range l.installers {
		// A language's last installer is its usual one, so it is enough that the plan names the manifest.
		usual := i == len(l.installers)-1 && (candidate.program != "pipenv" || plan.namesAny("Pipfile"))
		byProgram := (named || rel == ".") && candidate.program != "bundle" && candidate.program != "mix" && // those are common words
			plan.namesAny(candidate.program) && !slices.Contains([]string{"bun.lockb", "npm-shrinkwrap.json"}, candidate.lockfile)
		if usual && named || byProgram || plan.namesIn(rel, candidate.lockfile) {
			branches = append(branches, "test -f "+candidate.lockfile+"; then "+candidate.command)
		}
	}
	if branches = append(branches, l.unlocked(p, dir, plan)...); len(branches) == 0 {
		return ""
	}
	step := "if " + strings.Join(branches, "; elif ") + "; fi"
	if rel != "." {
		return "if test -d " + quote(rel) + "; then " + p.in(dir, step) + "; fi"
	}
	return step
}

// copyStep copies a folder of the checkout into the lane. It copies under another name first, so that an interrupted copy is made again.
func (p *Project) copyStep(dir, name string) string {
	if name == "" {
		return ""
	}
	return strings.NewReplacer("SOURCE", quote(path.Join(dir, name)+"/."), "PART", quote(name+".part"), "NAME", quote(name)).
		Replace(`(test -d NAME || { rm -rf PART && mkdir -p PART && cp -RPp "$` + lane.CheckoutVar + `"/SOURCE PART && mv PART NAME; })`)
}

func (p *Project) venv(dir string) string { return lane.VenvIn(filepath.Join(p.root, dir)) }

// copyVenv gives the lane the checkout's virtual environment. With none there, the packages are the system's.
func (p *Project) copyVenv(dir string) string {
	venv := p.venv(dir)
	if venv == "" {
		return ""
	}
	steps := []string{p.copyStep(dir, venv)}
	// An older editable install keeps its metadata beside the code, ignored.
	for _, pattern := range []string{"*.egg-info", "src/*.egg-info"} {
		names, _ := fs.Glob(os.DirFS(filepath.Join(p.root, dir)), pattern)
		for _, name := range names {
			steps = append(steps, p.copyStep(dir, name))
		}
	}
	if p.tracks(dir, "requirements.txt") && p.onDisk(dir, venv, "bin", "pip") {
		steps = append(steps, pip(venv, "-r requirements.txt"))
	}
	return sequence(steps...)
}

func pip(venv, what string) string {
	return venv + "/bin/python -m pip install --quiet --disable-pip-version-check " + what
}

// unlockedPython makes a virtual environment for a project that the plan begins, or whose checks name one.
func unlockedPython(p *Project, dir string, plan planMentions) []string {
	rel, venv := p.relative(dir), ".venv"
	if plan.namesAny("venv") && !plan.namesAny(".venv") && strings.Contains(plan.text, "venv/bin/") {
		venv = "venv"
	}
	begins := !p.tracks(dir, pythonManifests...) && plan.namesIn(rel, "requirements.txt", "pyproject.toml")
	if !begins && (rel != "." || !strings.Contains(plan.text, "venv/bin/")) {
		return nil
	}
	create := "python3 -m venv --system-site-packages " + venv + " && "
	return []string{
		"test -f requirements.txt; then " + create + pip(venv, "-r requirements.txt"),
		`grep -qs '^\[project\]' pyproject.toml; then ` + create + pip(venv, "-e '.[dev,test]'"),
	}
}
