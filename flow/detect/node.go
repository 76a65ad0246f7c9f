package detect

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// nodePackage is a package.json.
type nodePackage struct {
	dir, name string
	needs     []string // the names of its dependencies
	builds    bool     // it has a build script
	tests     bool
	members   bool // it lists workspaces
	compiled  bool // git ignores the files by which it is imported or run
}

func (p *Project) readPackages(ctx context.Context) {
	entries := map[string][]string{}
	var all []string
	for _, dir := range p.folders {
		if !p.tracks(dir, "package.json") {
			continue
		}
		manifest := gjson.Parse(p.read(dir, "package.json"))
		test := manifest.Get("scripts.test").String()
		pkg := nodePackage{
			dir: dir, name: manifest.Get("name").String(), builds: manifest.Get("scripts.build").Exists(),
			tests: test != "" && !strings.Contains(test, "no test specified"), members: manifest.Get("workspaces").Exists(),
		}
		for _, field := range []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies"} {
			for name := range manifest.Get(field).Map() {
				pkg.needs = append(pkg.needs, name)
			}
		}
		slices.Sort(pkg.needs)
		for _, field := range []string{"main", "module", "types", "exports", "bin"} {
			for _, file := range stringsIn(manifest.Get(field)) {
				entries[dir] = append(entries[dir], path.Join(dir, file))
			}
		}
		p.packages, all = append(p.packages, pkg), append(all, entries[dir]...)
	}
	ignored := p.ignored(ctx, all)
	for i, pkg := range p.packages {
		p.packages[i].compiled = slices.ContainsFunc(entries[pkg.dir], func(file string) bool { return ignored[file] })
	}
}

// stringsIn lists the strings in a JSON value, at any depth.
func stringsIn(value gjson.Result) (found []string) {
	if value.Type == gjson.String {
		return []string{value.Str}
	}
	if value.Type == gjson.JSON {
		value.ForEach(func(_, inner gjson.Result) bool {
			found = append(found, stringsIn(inner)...)
			return true
		})
	}
	return found
}

// packageIn returns the zero package for a folder that has none.
func (p *Project) packageIn(dir string) nodePackage {
	if i := slices.IndexFunc(p.packages, func(pkg nodePackage) bool { return pkg.dir == dir }); i >= 0 {
		return p.packages[i]
	}
	return nodePackage{}
}

func (p *Project) isWorkspace(dir string) bool {
	return p.packageIn(dir).members || p.tracks(dir, "pnpm-workspace.yaml")
}

// members lists a workspace's packages, without its own and those that are projects apart.
func (p *Project) members(workspace string) []nodePackage {
	return slices.DeleteFunc(slices.Clone(p.packages), func(pkg nodePackage) bool {
		return !p.isWorkspace(workspace) || pkg.dir == workspace || !within(pkg.dir, workspace) || len(p.lockedBy(pkg.dir, nodeInstallers)) > 0
	})
}

// manager is the program that runs a folder's scripts.
func (p *Project) manager(dir string) string {
	for ; ; dir = path.Dir(dir) {
		for _, i := range p.lockedBy(dir, nodeInstallers) {
			if installed(i.program) {
				return i.program
			}
		}
		if p.tracks(dir, "pnpm-workspace.yaml") && installed("pnpm") {
			return "pnpm"
		}
		if dir == "." {
			return "npm"
		}
	}
}

const npmInstall = "npm install --no-package-lock --prefer-offline" + npmFlags

// nodeWithoutInstaller copies the checkout's packages if it has them, since only the checkout knows which versions work.
func (p *Project) nodeWithoutInstaller(dir string) string {
	unlocked := len(p.lockedBy(dir, nodeInstallers)) == 0
	if unlocked && p.manager(dir) == "pnpm" {
		return "pnpm install --no-lockfile --prefer-offline"
	}
	unlocked = unlocked && installed("npm")
	if !p.onDisk(dir, "node_modules") {
		if pkg := p.packageIn(dir); unlocked && (len(pkg.needs) > 0 || pkg.members) {
			// With no lockfile to settle them, an older project's peer dependencies often conflict.
			return "(" + npmInstall + " || " + npmInstall + " --legacy-peer-deps)"
		}
		return ""
	}
	steps := []string{p.copyStep(dir, "node_modules")}
	for _, member := range p.members(dir) {
		if p.onDisk(member.dir, "node_modules") {
			steps = append(steps, p.copyStep(dir, strings.TrimPrefix(member.dir, dir+"/")+"/node_modules"))
		}
	}
	if unlocked {
		steps = append(steps, "(npm ls >/dev/null 2>&1 || "+npmInstall+")")
	}
	return sequence(steps...)
}

func unlockedNode(p *Project, dir string, plan planMentions) []string {
	if rel := p.relative(dir); plan.namesIn(rel, "package.json") || rel == "." && plan.namesAny("npm", "npx") {
		return []string{"test -f package.json; then " + npmInstall}
	}
	return nil
}

// buildWorkspace builds the packages of a workspace whose compiled files another
// package imports or the plan names, each after those that it needs.
func (p *Project) buildWorkspace(workspace string, plan planMentions) string {
	members := p.members(workspace)
	var order []string
	seen := map[string]bool{}
	var visit func(pkg nodePackage, imported bool)
	visit = func(pkg nodePackage, imported bool) {
		if !seen["needs "+pkg.dir] {
			seen["needs "+pkg.dir] = true
			for _, other := range members {
				if _, needed := slices.BinarySearch(pkg.needs, other.name); needed {
					visit(other, true)
				}
			}
		}
		named := plan.namesFolder(p.relative(path.Join(pkg.dir, "dist")))
		if pkg.builds && pkg.dir != workspace && !seen[pkg.dir] && (named || pkg.compiled && (imported || pkg.tests)) {
			seen[pkg.dir], order = true, append(order, pkg.dir)
		}
	}
	for _, pkg := range append(slices.Clone(members), p.packageIn(workspace)) {
		if within(pkg.dir, p.dir) {
			visit(pkg, false)
		}
	}
	var steps []string
	for _, dir := range order {
		steps = append(steps, p.in(dir, p.manager(dir)+" run build"))
	}
	return sequence(steps...)
}
