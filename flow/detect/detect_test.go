package detect_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/detect"
	"flowgate/flow/git"
	"flowgate/flow/git/gittest"
	"flowgate/spec/plan"
)

const (
	npmCI      = "npm ci --prefer-offline --no-audit --no-fund"
	npmInstall = "npm install --no-package-lock --prefer-offline --no-audit --no-fund"
	pnpm       = "pnpm install --frozen-lockfile --prefer-offline"
	tested     = `{"scripts": {"test": "vitest run"}}`
)

// onlyPrograms leaves git and some empty programs on PATH. Detection looks for programs, and runs none.
func onlyPrograms(t *testing.T, names ...string) {
	t.Helper()
	bin := t.TempDir()
	program, err := exec.LookPath("git")
	if err == nil {
		err = os.Symlink(program, filepath.Join(bin, "git"))
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		gittest.At(t, bin).Write(name, "#!/bin/sh\n")
	}
	t.Setenv("PATH", bin)
}

func open(t *testing.T, r *gittest.Repo) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestCommandsFollowFromTheProjectsFiles(t *testing.T) {
	workspace := []string{
		"package.json", "{}", "pnpm-lock.yaml", "", "pnpm-workspace.yaml", "", ".gitignore", "dist\n",
		"p/app/package.json", `{"name": "app", "dependencies": {"ui": "*"}, "scripts": {"build": "next build", "test": "t"}}`,
		"p/ui/package.json", `{"name": "ui", "exports": {".": {"import": "./dist/i.js"}}, "dependencies": {"z": "*"}, "scripts": {"build": "b"}}`,
		"p/z/package.json", `{"name": "z", "main": "dist/i.js", "scripts": {"build": "b"}}`,
	}
	const cmake = "project(a)\nenable_testing()\n"
	for name, c := range map[string]struct {
		files                            []string
		dir, plan, setup, build, quality string
	}{
		"go":       {files: []string{"go.mod", "", "Makefile", "test := 1\npretest:\n"}, quality: "go test ./..."},
		"make":     {files: []string{"go.mod", "", "Makefile", "lint test: deps\r\n\ttrue\r\n"}, quality: "make test"},
		"cargo":    {files: []string{"Cargo.toml", ""}, quality: "cargo test"},
		"no tests": {files: []string{"package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}},
		"pnpm, saved with a BOM": {
			files: []string{"package.json", "\ufeff" + tested, "pnpm-lock.yaml", "", "package-lock.json", ""}, setup: pnpm, quality: "pnpm test",
		},
		"yarn berry":    {files: []string{"yarn.lock", "", ".yarnrc.yml", ""}, setup: "yarn install --immutable"},
		"two languages": {files: []string{"uv.lock", "", "Gemfile.lock", ""}, setup: "uv sync --frozen && bundle install"},
		"a tool that is not installed": {
			files: []string{"poetry.lock", "", "pyproject.toml", "[tool.pytest.ini_options]"}, quality: "python3 -m pytest",
		},
		"dependencies and no lockfile": {
			files: []string{"package.json", `{"dependencies": {"a": "1"}}`}, setup: "(" + npmInstall + " || " + npmInstall + " --legacy-peer-deps)",
		},
		"parts in subfolders": {
			files: []string{"my web/package.json", tested, "my web/package-lock.json", "", "api/go.mod", "", "examples/a/package-lock.json", ""},
			setup: "(cd 'my web' && " + npmCI + ")", quality: "cd api && go test ./...|cd 'my web' && npm test",
		},
		"a part that only one plan needs": {
			files: []string{"go.mod", "", "ui/package-lock.json", "", "site/package-lock.json", ""}, plan: "Files: ui/app.ts, site/news.md",
			setup: "(cd ui && " + npmCI + ")", quality: "go test ./...",
		},
		"a workspace": {files: workspace, setup: pnpm, build: "(cd p/z && pnpm run build) && (cd p/ui && pnpm run build)", quality: "pnpm --recursive test"},
		"a workspace's member": {
			files: workspace, dir: "p/app", plan: "Add it to package.json with pnpm",
			setup: "(cd ../.. && " + pnpm + ")", build: "(cd ../z && pnpm run build) && (cd ../ui && pnpm run build)", quality: "pnpm test",
		},
		"committed generated code": {
			files: []string{"go.mod", "module m", "a.go", "//go:generate stringer -output k.go\n", ".gitignore", "bin/\n"}, quality: "go test ./...",
		},
		"a generated package": {
			files: []string{"go.mod", "module m", "a.go", "//go:generate buf generate\nimport \"m/gen\"\n", ".gitignore", "/gen/\n"},
			build: "go generate ./...", quality: "go test ./...",
		},
		"cmake": {
			files: []string{"CMakeLists.txt", cmake, "lib/CMakeLists.txt", "project(b)", ".gitignore", "build/\n"}, plan: "Files: lib/a.c",
			build: "cmake -S . -B build && cmake --build build", quality: "ctest --test-dir build --output-on-failure",
		},
		"cmake by hand": {files: []string{"CMakeLists.txt", cmake, ".gitignore", "build/\n"}, plan: "mkdir build && cd build && cmake .."},
		"common words":  {plan: "bundle the UV map, and mix it"},
		"a plan's first lockfile": {
			plan:  "Start with `bun init`, or with yarn.",
			setup: "if test -f bun.lock; then bun install --frozen-lockfile; elif test -f yarn.lock; then yarn install --frozen-lockfile; fi",
		},
		"a plan's new folder": {
			plan:  "Files: web/package.json",
			setup: "if test -d web; then (cd web && if test -f package-lock.json; then " + npmCI + "; elif test -f package.json; then " + npmInstall + "; fi); fi",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := gittest.New(t, c.files...)
			onlyPrograms(t, "npm", "pnpm", "yarn", "uv", "bundle", "cmake")
			got := detect.Read(t.Context(), open(t, r), c.dir).Commands(c.plan)
			if quality := strings.Join(got.Quality, "|"); got.Setup != c.setup || got.Build != c.build || quality != c.quality {
				t.Errorf("got\n%q\n%q\n%q\nwant\n%q\n%q\n%q", got.Setup, got.Build, quality, c.setup, c.build, c.quality)
			}
		})
	}
}

func TestASubprojectIsTheNearestFolderWithAManifest(t *testing.T) {
	r := gittest.New(t, "apps/web/package.json", "{}", "apps/web/src/a.ts", "", "docs/a.md", "", "lib/CMakeLists.txt", "add_library(a a.c)")
	for dir, want := range map[string]string{".": "", "apps": "", "apps/web": "apps/web", "apps/web/src": "apps/web", "docs": "", "lib": ""} {
		if got := detect.Subproject(t.Context(), open(t, r), r.Path(dir)); got != want {
			t.Errorf("in %s: got %q, want %q", dir, got, want)
		}
	}
	for _, c := range []struct {
		file, fields string
		forRoot      bool
	}{
		{"apps/web/PLAN.md", "**Files**: src/new.ts", false},
		{"apps/web/PLAN.md", "**Files**: apps/web/src/new.ts", true},
		{"apps/web/PLAN.md", "**Verify**: `cd apps/web && npm test`", true},
		{"apps/web/PLAN.md", "**Files**: new.txt", false},
		{"PLAN.md", "**Files**: new.txt", true},
		{"PLAN.md", "**Files**: src/a.ts", false},
	} {
		p, err := plan.Parse([]byte("- [ ] 1 Do it\n  - " + c.fields + "\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got := detect.WrittenForRoot(r.Dir, "apps/web", c.file, p); got != c.forRoot {
			t.Errorf("%s with %s: got %v", c.file, c.fields, got)
		}
	}
}
