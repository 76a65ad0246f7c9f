package detect_test

import (
	"fmt"
	"slices"
	"testing"

	"flowgate/flow"
	"flowgate/flow/flowtest"
	"flowgate/flow/report"
	"flowgate/state"
)

// These run a whole plan with each project's real tools, no settings and a planner that proposes nothing.

// completes runs PLAN.md, whose task 1 must be checked at the first attempt, and whose quality commands must all pass.
func completes(t *testing.T, p *flowtest.Project) *state.State {
	t.Helper()
	s := flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))
	flowtest.Equal(t, "fate", report.FateOf(s.Card("1")), report.Checked)
	flowtest.Equal(t, "builders", len(p.Prompts("builder", "1")), 1)
	for _, result := range s.Baseline {
		if !result.Green() {
			t.Errorf("%s was red before any work:\n%s", result.Command, result.Output)
		}
	}
	return s
}

func builder(script string) string { return "builder() {\n" + script + "\necho TASK_COMPLETE\n}" }

var pnpmWorkspace = []string{
	".gitignore", "node_modules\ndist\n", "pnpm-workspace.yaml", "packages: [packages/*]\n", "package.json", `{"private": true}`,
	"packages/lib/package.json", `{"name": "lib", "main": "dist/index.js", "scripts": {"build": "mkdir -p dist && cp src.js dist/index.js"}}`,
	"packages/lib/src.js", "exports.one = 1\n",
	"packages/app/package.json", `{"name": "app", "dependencies": {"lib": "workspace:*", "dep": "file:../../dep.tgz"}}`,
	"dep/package/package.json", `{"name": "dep", "version": "1.0.0"}`, "dep/package/index.js", "",
	"PLAN.md", flowtest.Task("1", "Files: packages/lib/src.js", "Verify: `cd packages/app && node check.js`"),
	"packages/app/check.js", "require('dep'); process.exit(require('lib').two === 2 ? 0 : 1)\n",
}

func TestAPnpmWorkspaceWhosePackagesImportEachOthersDist(t *testing.T) {
	flowtest.Needs(t, "pnpm")
	p := flowtest.New(t, builder("echo 'exports.two = 2' >>packages/lib/src.js"), pnpmWorkspace...)
	p.Sh("tar -C dep -czf dep.tgz package; pnpm install; rm -rf dep")
	p.Commit("Lock")
	flowtest.HomeOutsideTmp(t)
	p.Sh(`rm -rf "$HOME/.local" "$HOME/.cache"`) // pnpm has yet to make its store
	completes(t, p)
	p.Sh(`ls "$HOME"/.local/share/pnpm/store/*/files "$HOME"/.local/share/pnpm/.tools`)
}

func TestAFrontendOnNpmBesideABackendOnGo(t *testing.T) {
	flowtest.Needs(t, "npm")
	flowtest.ShareGoCache(t)
	p := flowtest.New(t, builder("echo 1 >frontend/page.txt"), ".gitignore", "node_modules\n",
		"frontend/package.json", `{"scripts": {"test": "tool"}, "devDependencies": {"tool": "file:tool"}}`,
		"frontend/tool/package.json", `{"name": "tool", "version": "1.0.0", "bin": "tool.sh"}`, "frontend/tool/tool.sh", "#!/bin/sh\n",
		"backend/go.mod", "module backend\n", "backend/a.go", "package backend\n",
		"PLAN.md", flowtest.Task("1", "Files: frontend/page.txt", "Verify: `cd frontend && test -f page.txt && node_modules/.bin/tool`"))
	p.Sh("cd frontend; npm install --no-audit; rm -r node_modules")
	p.Commit("Lock")
	flowtest.Equal(t, "quality", fmt.Sprint(completes(t, p).Commands.Quality), "[cd backend && go test ./... cd frontend && npm test]")
}

func TestGeneratedGoCodeThatGitIgnores(t *testing.T) {
	flowtest.ShareGoCache(t)
	completes(t, flowtest.New(t, builder("echo 'const Two = 2' >>consts.in; echo 'var _ = Two' >>a.go"), ".gitignore", "*_gen.go\n", "go.mod", "module m\n",
		"consts.in", "package m\n\nconst One = 1\n", "a.go", "package m\n\n//go:generate cp consts.in consts_gen.go\n\nvar _ = One\n",
		"PLAN.md", flowtest.Task("1", "Files: consts.in, a.go", "Verify: `grep -q Two a.go && go build .`")))
}

func TestCMakeWithAnIgnoredBuildFolder(t *testing.T) {
	flowtest.Needs(t, "cmake", "make")
	// With no language, CMake doesn't spend seconds on finding a compiler in each lane.
	p := flowtest.New(t, builder("echo 'echo hello' >>greet.sh"), ".gitignore", "/build/\n", "greet.sh", "#!/bin/sh\n",
		"CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(greet NONE)\nenable_testing()\n"+
			"add_custom_target(program ALL cp ${CMAKE_SOURCE_DIR}/greet.sh greet VERBATIM)\nadd_test(NAME runs COMMAND ./greet)\n",
		"PLAN.md", flowtest.Task("1", "Files: greet.sh", "Verify: `build/greet | grep -q hello`"))
	flowtest.Equal(t, "commands in the baseline", len(completes(t, p).Baseline), 2)
	flowtest.Equal(t, "the checkout was built in", p.Has("build"), false)
}

func TestGitCryptFilesAreReadInLanesAndCommittedEncrypted(t *testing.T) {
	flowtest.Needs(t, "git-crypt")
	p := flowtest.New(t, builder("grep -q first keys.secret && echo second >>keys.secret"),
		"PLAN.md", flowtest.Task("1", "Files: keys.secret", "Verify: `grep -q first keys.secret && grep -q second keys.secret`"))
	p.Sh("git-crypt init")
	p.Commit("Encrypt", ".gitattributes", "*.secret filter=git-crypt diff=git-crypt\n", "keys.secret", "first\n")
	completes(t, p)
	flowtest.Equal(t, "in the checkout", p.Read("keys.secret"), "first\nsecond\n")
	flowtest.Equal(t, "in the commit", p.Git("cat-file", "blob", "HEAD:keys.secret")[:10], "\x00GITCRYPT\x00")
}

func TestANewNodeProjectIsInstalledWhereItIsChecked(t *testing.T) {
	flowtest.Needs(t, "npm")
	completes(t, flowtest.New(t, builder(`echo '{"dependencies": {"dep": "file:dep"}}' >package.json; npm install --no-package-lock`),
		"dep/package.json", `{"name": "dep", "version": "1.0.0"}`, "dep/index.js", "",
		"PLAN.md", flowtest.Task("1", "Files: package.json", "Verify: `node -e \"require('dep')\"`")))
}

func TestANewPythonProjectGetsAnEnvironmentWhereItIsChecked(t *testing.T) {
	flowtest.Needs(t, "python3")
	t.Setenv("PIP_NO_INDEX", "1")
	p := flowtest.New(t, builder("echo ./dep-1.0-py3-none-any.whl >requirements.txt"), "dep.py", "",
		"dep-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n", "dep-1.0.dist-info/RECORD", "",
		"dep-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"PLAN.md", flowtest.Task("1", "Files: requirements.txt", "Verify: `python3 -c 'import dep'`"))
	p.Sh("python3 -m zipfile -c dep-1.0-py3-none-any.whl dep.py dep-1.0.dist-info; rm -r dep.py dep-1.0.dist-info")
	p.Commit("Pack")
	completes(t, p)
}

func TestALockfileWhoseToolIsMissingUsesTheCheckoutsPackages(t *testing.T) {
	p := flowtest.New(t, "", ".gitignore", "node_modules\n", "web/package.json", "{}", "web/bun.lock", "",
		"PLAN.md", flowtest.Task("1", "Verify: `test -f 1.txt && web/node_modules/.bin/tool`"))
	p.Write("web/node_modules/.bin/tool", "#!/bin/sh\n")
	if p.Sh("command -v bun || true") != "" {
		t.Skip("this needs a machine without Bun")
	}
	completes(t, p)
}

func TestASpecThatIsStartedInASubprojectWorksAndIsCheckedThere(t *testing.T) {
	p := flowtest.New(t, "", "apps/web/Gemfile", "", "apps/web/Makefile", "test:\n\ttest -f Gemfile\n", "apps/web/PLAN.md", flowtest.Task("1"),
		".flowgate.toml", "setup = 'test -d apps'\n")
	var err error
	if p.Flow, err = flow.Open(t.Context(), p.Path("apps/web")); err != nil {
		t.Fatal(err)
	}
	s := completes(t, p)
	flowtest.Equal(t, "at the gate", s.Document(state.PhaseTasks).Briefing.Subproject, "apps/web")
	flowtest.Equal(t, "quality", fmt.Sprint(s.Commands.Quality), "[make test]")
	flowtest.Equal(t, "landed", p.Git("ls-files", "*1.txt"), "apps/web/1.txt")
	flowtest.Mentions(t, p.Prompts("builder", "1")[0], "the folder `apps/web`")
}

func TestATaskInASubmoduleIsFlaggedAtTheGate(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1", "Files: lib/a.c")+flowtest.Task("2", "Files: library.c"))
	p.Sh("git init -q ../lib; git -C ../lib commit -q --allow-empty -m Start; git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm Lib")
	p.Adopt("PLAN.md")
	flagged := p.Begin(flow.Mode{}).End().Document(state.PhaseTasks).Briefing.InSubmodule
	if !slices.Equal(flagged, []state.TaskNote{{Task: "1", Text: "lib"}}) {
		t.Errorf("flagged: %v", flagged)
	}
}
