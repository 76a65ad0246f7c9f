// Package detect works out from a project's files how to prepare a fresh clone of
// it, and how to test it. It runs none of the project's commands.
package detect

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/proc"
	"flowgate/spec/doc"
	"flowgate/state"
)

// Project is what a checkout shows of a project. Its paths are from the repository's
// root, and the commands that it gives run in the project's own folder.
type Project struct {
	root      string
	dir       string    // the project's folder: "." or a subproject
	manifests git.Paths // the tracked files that describe a project or pin its dependencies
	folders   []string  // those that hold any, each after its parents

	submodules []string
	packages   []nodePackage
	generates  []string          // the Go modules whose generated files git ignores
	cmake      map[string]string // by project folder: its ignored build folder
}

// buildFiles describe a project whose tools fetch its dependencies themselves.
var buildFiles = []string{"go.mod", "Cargo.toml", "CMakeLists.txt", "pom.xml", "build.gradle", "build.gradle.kts", "deno.json", "pubspec.yaml", "Package.swift"}

// IsManifest reports whether a file makes its folder a project.
func IsManifest(file string) bool {
	return lane.PinsDependencies(file) || slices.Contains(buildFiles, path.Base(file)) || path.Ext(file) == ".csproj"
}

// Read looks at the project in a checkout, or in a subproject of it. What git can't tell is taken to be absent.
func Read(ctx context.Context, repo *git.Repo, subproject string) *Project {
	p := &Project{root: repo.Root, dir: path.Clean(subproject), manifests: git.Paths{}}
	entries, _ := git.Runner{Dir: repo.Root}.List(ctx, "ls-files", "--stage", "-z")
	var files []string
	for _, entry := range entries {
		_, file, _ := strings.Cut(entry, "\t")
		if files = append(files, file); strings.HasPrefix(entry, "160000 ") {
			p.submodules = append(p.submodules, file)
		}
		// A sparse checkout lacks some tracked files, and so do its lanes.
		if IsManifest(file) && !strings.Contains("/"+file, "/node_modules/") && p.onDisk(file) {
			p.manifests[file], p.folders = true, append(p.folders, path.Dir(file))
		}
	}
	slices.SortFunc(p.folders, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	p.folders = slices.Compact(p.folders)
	p.readPackages(ctx)
	p.findGenerated(ctx, files)
	p.findCMake(ctx)
	return p
}

func sortKey(dir string) string {
	if dir == "." {
		return ""
	}
	return dir + "/"
}

// Commands returns the project's commands, as far as a plan may need them.
func (p *Project) Commands(planText string) state.Commands {
	plan := readPlan(planText)
	return state.Commands{Setup: p.setup(plan), Build: p.build(plan), Quality: p.quality(plan)}
}

// Layout changes when a manifest is added or removed, or a plan needs other commands.
func (p *Project) Layout(planText string) string {
	return doc.Hash(fmt.Sprintf("%v %q", p.manifests, p.Commands(planText)))
}

// NeedsInstalling reports whether the project has dependencies that its tools don't fetch by themselves.
func (p *Project) NeedsInstalling() bool {
	for file := range p.manifests {
		if lane.PinsDependencies(file) && within(path.Dir(file), p.dir) && !isAuxiliary(p.relative(path.Dir(file))) {
			return true
		}
	}
	return false
}

// SubmoduleOf returns the submodule that contains one of a task's files, or "".
func (p *Project) SubmoduleOf(files []string) string {
	for _, submodule := range p.submodules {
		// A task that names the submodule itself may only move it to another commit, which can land.
		if slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(path.Join(p.dir, file), submodule+"/") }) {
			return submodule
		}
	}
	return ""
}

// auxiliaryFolders are the usual names of folders that hold samples, tests or vendored code.
var auxiliaryFolders = strings.Fields("example examples sample samples demo demos test tests testdata fixtures __fixtures__ __tests__ e2e " +
	"vendor third_party docs doc website template templates bench benchmarks playground tools scripts")

// isPart reports whether a folder with a manifest is a part of the project that a plan may need.
// Below a project that has a manifest of its own, it is one only if the plan names the folder.
func (p *Project) isPart(dir string, plan planMentions) bool {
	const deepest = 2
	if dir == p.dir || !within(dir, p.dir) {
		return dir == p.dir
	}
	rel := p.relative(dir)
	if plan.namesFolder(rel) {
		return true
	}
	return strings.Count(rel, "/") < deepest && !slices.Contains(p.folders, p.dir) && !isAuxiliary(rel)
}

func isAuxiliary(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool { return name[0] == '.' || slices.Contains(auxiliaryFolders, name) })
}

// within reports whether dir is parent, or is below it.
func within(dir, parent string) bool {
	return parent == "." || dir == parent || strings.HasPrefix(dir, parent+"/")
}

// tracks reports whether a folder has one of some manifests.
func (p *Project) tracks(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return p.manifests[path.Join(dir, name)] })
}

func (p *Project) onDisk(elements ...string) bool {
	_, err := os.Stat(filepath.Join(p.root, filepath.Join(elements...)))
	return err == nil
}

// read returns a file's text, or "" if it can't be read.
func (p *Project) read(elements ...string) string {
	raw, _ := doc.Read(filepath.Join(p.root, filepath.Join(elements...)))
	return doc.Text(raw)
}

// ignored returns those of some paths that git ignores, whether or not they exist.
func (p *Project) ignored(ctx context.Context, paths []string) git.Paths {
	var input strings.Builder
	for _, name := range paths {
		if filepath.IsLocal(name) {
			input.WriteString("./" + name + "\x00")
		}
	}
	found := git.Paths{}
	if input.Len() == 0 {
		return found
	}
	// It exits with status 1 if none is ignored.
	out, _ := git.Runner{Dir: p.root, Env: []string{"GIT_LITERAL_PATHSPECS=0"}}.Feed(ctx, input.String(), "check-ignore", "-z", "--stdin")
	for name := range strings.SplitSeq(out, "\x00") {
		found[strings.TrimPrefix(name, "./")] = name != ""
	}
	return found
}

func (p *Project) relative(dir string) string {
	rel, _ := filepath.Rel(p.dir, dir) // both are relative to the root
	return rel
}

// in makes a step run in a folder, and leaves the next step where it was.
func (p *Project) in(dir, step string) string {
	if dir == p.dir || step == "" {
		return step
	}
	return "(cd " + quote(p.relative(dir)) + " && " + step + ")"
}

// quote makes a path one word of a shell line, which no program takes for an option.
func quote(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return proc.Quote(name)
}

// sequence joins steps, so that each runs only if those before it have passed.
func sequence(steps ...string) string {
	return strings.Join(slices.DeleteFunc(steps, func(step string) bool { return step == "" }), " && ")
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
