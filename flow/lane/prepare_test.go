package lane_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"flowgate/flow/detect"
	"flowgate/flow/lane"
)

func (s *scene) prepare(setup string) {
	s.t.Helper()
	ok(s.t, s.lane.Prepare(s.t.Context(), lane.Preparation{Setup: setup, Run: s.run}))
}

func (s *scene) run(command string) error {
	s.check("export " + lane.CheckoutVar + "='" + s.checkout.Dir + "'; " + command)
	return nil
}

// check runs a command as the coordinator runs a check, and returns its output.
func (s *scene) check(script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.lane.Dir(), append(os.Environ(), s.lane.Env()...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program, "is not installed")
	}
}

func TestSetupRunsAgainOnlyWhenItMust(t *testing.T) {
	s := start(t, project(t, "web/yarn.lock", "1\n"), false)
	const setup = `printf x >>"$HOME/runs"; mkdir -p build; echo >build/dep; echo >generated; echo touched >b`
	for _, step := range []struct{ agent, runs string }{
		{"true", "x"},
		{"echo new >a", "x"},
		{"git clean -qfdx", "xx"},
		{"echo 2 >web/yarn.lock", "xxx"},
	} {
		s.agent.Sh(step.agent)
		s.reset(lane.Tree{Base: s.base})
		s.prepare(setup)
		same(t, step.agent+": runs", s.agent.Sh(`cat "$HOME/runs"`), step.runs)
		same(t, step.agent+": saved", s.changed(s.base, s.build("true")), "")
	}
	s.pool.Put(s.lane)
	s.use(lane.NewPool(s.repo, s.opts).Take(lane.ForAgents), nil)
	s.reset(lane.Tree{Base: s.base})
	s.prepare(setup)
	same(t, "runs after a restart", s.agent.Sh(`cat "$HOME/runs"`), "xxx")
}

func TestAResetKeepsWhatSetupAndTheBuildMadeAndNothingThatACheckLeft(t *testing.T) {
	s := start(t, project(t, ".gitignore", "build/\ndist/\ntarget/\n*.out\n"), false)
	preparation := lane.Preparation{Setup: "mkdir -p build; echo >build/dep", Build: `mkdir -p dist; cp a dist/a; printf x >>"$HOME/builds"`, Run: s.run}
	work := s.build("echo new >a")
	for _, step := range []struct{ work, want string }{{s.base, "a\nx"}, {s.base, "a\nx"}, {work, "new\nxx"}} {
		s.reset(lane.Tree{Base: s.base, Work: step.work})
		ok(t, s.lane.Prepare(t.Context(), preparation))
		same(t, "built", s.agent.Sh(`test -f build/dep; test ! -e check.out; cat dist/a "$HOME/builds"`), step.want)
		s.agent.Sh("echo >check.out; mkdir -p target; echo >target/CACHEDIR.TAG")
	}
	s.reset(lane.Tree{Base: s.base})
	same(t, "a folder that declares itself a cache stays", s.agent.Has("target"), true)
}

func TestIncludedFilesAndDependenciesAreNeverCommitted(t *testing.T) {
	r := project(t, "test/node_modules/fixture", "1\n")
	r.Sh("git add -f test; git commit -qm Fixture")
	r.Write(".env", "KEY=secret\n", "api/.env", "KEY=other\n", "build/mine", "")
	s := start(t, r, false)
	s.prepare("mkdir -p build; echo >build/dep")
	same(t, "files", s.agent.Sh("cat .env api/.env; ls build"), "KEY=secret\nKEY=other\ndep")
	work := s.build("mkdir node_modules; echo >node_modules/dep; echo >test/node_modules/more; echo >.gitignore; echo KEY=x >.env; git add -Af; git commit -qm All")
	same(t, "saved", s.changed(s.base, work), "M .gitignore,A test/node_modules/more")
	s.reset(lane.Tree{Base: s.base, Work: work})
	s.agent.Sh("ls .env build/dep")
	s.prepare("")
	same(t, ".env", r.Read(".env")+s.agent.Read(".env"), "KEY=secret\nKEY=secret\n")
}

func TestWorktreeincludeNamesIgnoredFilesOnly(t *testing.T) {
	r := project(t, ".worktreeinclude", "\ufeff*.pem\r\n")
	r.Write("build/key.pem", "key", "untracked.pem", "", ".env", "")
	s := start(t, r, false)
	s.prepare("")
	same(t, "copied", s.agent.Git("ls-files", "--others"), "build/key.pem")
}

func TestSecretsAreReadHoweverTheFileWasSaved(t *testing.T) {
	const env = "# a comment\nPORT=8080\nEMPTY=\nexport A='single # quoted'\nB=\"say \\\"it\\\"\" # why\nC = unquoted # why\nDB=pg://me:hunter22@db\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(env)
	ok(t, err)
	s := start(t, project(t), false)
	for _, saved := range []string{env, "\ufeff" + strings.ReplaceAll(env, "\n", "\r\n"), wide} {
		s.checkout.Write(".env", saved)
		var values []string
		for _, secret := range lane.NewPool(s.repo, s.opts).IncludedValues() {
			values = append(values, secret.Value)
		}
		same(t, "secrets", values, []string{"single # quoted", `say "it"`, "unquoted", "pg://me:hunter22@db", "hunter22"})
	}
}

func TestNodeRunsTheLanesCode(t *testing.T) {
	needs(t, "npm")
	t.Setenv("npm_config_offline", "true")
	t.Setenv("npm_config_update_notifier", "false")
	for name, options := range map[string]string{"lockfile": "", "no lockfile": "--no-package-lock"} {
		t.Run(name, func(t *testing.T) {
			r := project(t, "package.json", `{"dependencies": {"dep": "file:dep"}}`,
				"dep/package.json", `{"name": "dep", "version": "1.0.0"}`, "dep/index.js", "console.log('checkout')")
			r.Sh("npm install --no-audit " + options)
			r.Commit("Install")
			s := start(t, r, false)
			s.prepare(detect.Read(t.Context(), s.repo, "").Commands("").Setup)
			same(t, "saved", s.changed(s.base, s.build(`echo "console.log('lane')" >dep/index.js`)), "M dep/index.js")
			same(t, "output", s.check(`node -e "require('dep')"`), "lane")
		})
	}
}

func TestAnEditablePythonInstallRunsTheLanesCode(t *testing.T) {
	needs(t, "python3")
	for _, venv := range []string{".venv", "../elsewhere"} {
		t.Run(venv, func(t *testing.T) {
			r := project(t, "pyproject.toml", "", "src/app.py", "print('checkout')")
			r.Sh("python3 -m venv --without-pip " + venv + "; for site in " + venv + `/lib/*/site-packages; do pwd | sed 's,$,/src,' >$site/app.pth; echo >$site/dep.py; done`)
			r.Write(venv+"/bin/tool", "#!/bin/sh\nexec \""+r.Path(venv)+"/bin/python\" -c 'import dep, app'")
			t.Setenv("PATH", r.Path(venv+"/bin")+":"+os.Getenv("PATH"))
			s := start(t, r, false)
			s.prepare(detect.Read(t.Context(), s.repo, "").Commands("").Setup)
			s.agent.Write("src/app.py", "print('lane')")
			same(t, "output", s.check("tool; python -c 'import dep, app'"), "lane\nlane")
			same(t, "saved", s.changed(s.base, s.build("true")), "M src/app.py")
			same(t, "the user's own", r.Sh("tool"), "checkout")
		})
	}
}

func TestSetupRunsAgainWhenASubprojectsDependenciesChange(t *testing.T) {
	s := start(t, project(t, "web/package.json", "1\n"), false)
	const setup = `cat */package.json >>"$HOME/runs"`
	s.prepare(setup)
	for _, change := range []string{"echo 2 >web/package.json", "echo new >web/index.js", "mkdir api; echo 3 >api/package.json"} {
		s.reset(lane.Tree{Base: s.base, Work: s.build(change)})
		s.prepare(setup)
	}
	same(t, "what set-up saw", s.agent.Sh(`xargs <"$HOME/runs"`), "1 2 3 2")
}
