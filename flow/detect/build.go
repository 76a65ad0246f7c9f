package detect

import (
	"context"
	"path"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/spec/doc"
)

// build makes the ignored files that checks can't do without. It is "" if the project shows none.
func (p *Project) build(plan planMentions) string {
	var steps []string
	workspace := p.workspaceOf(languages[0])
	for _, dir := range p.folders {
		isPart := p.isPart(dir, plan)
		if isPart || dir == workspace {
			steps = append(steps, p.buildWorkspace(dir, plan))
		}
		if isPart && slices.Contains(p.generates, dir) {
			steps = append(steps, p.in(dir, "go generate ./..."))
		}
		if out := p.cmakeFolder(dir, plan); isPart && out != "" {
			configure := "cmake -S . -B " + out
			// A build folder serves only the generator that made it.
			if plan.namesAny("Ninja", "ninja") || p.onDisk(dir, out, "build.ninja") {
				configure += " -G Ninja"
			}
			steps = append(steps, p.in(dir, sequence(configure, "cmake --build "+out)))
		}
	}
	return sequence(steps...)
}

var (
	ignoredGo  = doc.Pattern(`(?m)^[^#!\n].*\.go\s*$`)
	moduleName = doc.Pattern(`(?m)^module\s+"?([^\s"]+)`)
)

// findGenerated finds the Go modules in which `go generate` makes files that git ignores.
func (p *Project) findGenerated(ctx context.Context, files []string) {
	for _, dir := range p.folders {
		if !p.tracks(dir, "go.mod") || !within(dir, p.dir) {
			continue
		}
		var outputs []string
		directives := p.grep(ctx, dir, `^//go:generate .*`)
		for file, lines := range directives {
			for _, word := range strings.FieldsFunc(strings.Join(lines, " "), func(r rune) bool { return strings.ContainsRune(" =\">", r) }) {
				if strings.Contains(word, ".") {
					outputs = append(outputs, path.Join(path.Dir(file), word))
				}
			}
		}
		if len(directives) == 0 {
			continue
		}
		ignoresGo := slices.ContainsFunc(files, func(file string) bool {
			parent := path.Dir(file)
			return path.Base(file) == ".gitignore" && (within(dir, parent) || within(parent, dir)) && ignoredGo().MatchString(p.read(file))
		})
		if outputs = append(outputs, p.importedAndEmbedded(ctx, dir)...); ignoresGo || anyOf(p.ignored(ctx, outputs)) {
			p.generates = append(p.generates, dir)
		}
	}
}

// importedAndEmbedded lists a file in each of a module's own packages that it imports, and the files that it embeds.
func (p *Project) importedAndEmbedded(ctx context.Context, dir string) (files []string) {
	for file, lines := range p.grep(ctx, dir, `^//go:embed .*`) {
		for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(lines, " "), "//go:embed", "")) {
			files = append(files, path.Join(path.Dir(file), strings.TrimPrefix(word, "all:")))
		}
	}
	if module := moduleName().FindStringSubmatch(p.read(dir, "go.mod")); module != nil {
		for _, imports := range p.grep(ctx, dir, `"`+strings.ReplaceAll(module[1], ".", `\.`)+`/[^" ]*"$`) {
			for _, imported := range imports {
				files = append(files, path.Join(dir, strings.TrimPrefix(strings.Trim(imported, `"`), module[1]), "package.go"))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// grep gives the matches of a pattern in the tracked Go files of a folder, by file.
func (p *Project) grep(ctx context.Context, dir, pattern string) map[string][]string {
	runner := git.Runner{Dir: p.root, Env: []string{"GIT_LITERAL_PATHSPECS=0"}, Config: []string{"grep.lineNumber=false", "grep.column=false"}}
	// It exits with status 1 if nothing matches.
	out, _ := runner.Run(ctx, "grep", "-z", "-o", "-I", "-G", "--no-color", "-e", pattern, "--", path.Join(dir, "*.go"), ":!"+path.Join(dir, "vendor"))
	matches := map[string][]string{}
	for line := range strings.Lines(out) {
		if file, match, ok := strings.Cut(strings.TrimSpace(line), "\x00"); ok {
			matches[file] = append(matches[file], match)
		}
	}
	return matches
}

func anyOf(paths git.Paths) bool {
	for _, holds := range paths {
		if holds {
			return true
		}
	}
	return false
}

var cmakeProject = doc.Pattern(`(?im)^\s*project\s*\(`)

// findCMake finds the outermost CMake projects whose build folder git ignores. Where
// another manifest is beside CMakeLists.txt, that one's tools drive the build.
func (p *Project) findCMake(ctx context.Context) {
	p.cmake = map[string]string{}
	var outermost []string
	for _, dir := range p.folders {
		nested := slices.ContainsFunc(outermost, func(parent string) bool { return within(dir, parent) })
		if nested || !within(dir, p.dir) || !p.tracks(dir, "CMakeLists.txt") || !cmakeProject().MatchString(p.read(dir, "CMakeLists.txt")) {
			continue
		}
		if outermost = append(outermost, dir); p.tracks(dir, "package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod") {
			continue
		}
		for _, out := range []string{"build", "_build", "out"} {
			if anyOf(p.ignored(ctx, []string{path.Join(dir, out, "Makefile.cmake.d", "any")})) && (p.cmake[dir] == "" || p.onDisk(dir, out, "CMakeCache.txt")) {
				p.cmake[dir] = out
			}
		}
	}
}

// cmakeFolder is the folder to build a CMake project in, or "". A plan whose checks make that folder themselves would find it in their way.
func (p *Project) cmakeFolder(dir string, plan planMentions) string {
	if out := p.cmake[dir]; out != "" && installed("cmake") && !strings.Contains(plan.text, "mkdir "+out) {
		return out
	}
	return ""
}
