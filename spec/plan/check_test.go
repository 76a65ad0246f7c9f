package plan

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestProseNeverBecomesACommand(t *testing.T) {
	for _, text := range []string{
		"", "All tests pass", "´a.go´ has no ´rm -rf x´", "´make test´ exits 0", "´config.go´", "´src/a.ts´, ´src/b.ts´",
		"´README´", "´scripts/wipe.sh´", "´./notes.md´", "´All tests pass´", "´curl <url>´", "´cat <file> | grep x´",
		"´go test ...´", "´run {name}´", "´if´", "´´´go\nx\n´´´", "´´´\nmake\n´´´\nand look at it", "´Parse()´",
		"´rm works on empty dirs´", "´rm handles symlinks´", "´npm test passes´", "´server starts´", "´grep works on empty files´", "´test that login works´", "´make produces a binary´",
		"´curl -s -i localhost/a returns 200´", "´make && go to the page´",
		"´´´\nmake all of-it\nmake lint\ncat <file> | wc\n´´´",
	} {
		if c := ParseCheck(code(text)); c.Command != "" || !c.Judged || c.Why == "" {
			t.Errorf("%q: %+v", text, c)
		}
	}
}

func TestACommandIsJudgedWhenItsStatusSaysNothing(t *testing.T) {
	for command, judged := range map[string]bool{
		"make || true": true, "make && echo ok || echo no": true, "make | tail -5": true, "echo ok": true, "make; ls": true,
		"git status": true, "serve &": true, "npm test | grep pass": true, "npx jest | grep passed": true, "python -m pytest | tail -1 | rg passed": true,
		"npm run test:unit | grep passed": true, "cat a_test.go | grep -q Foo": false, "if make; then echo y; fi": true, "gofmt -l .": true,
		"go test ./...": false, "make && echo PASS": false, "make || exit 1": false, "make || { echo no; exit 1; }": false,
		"set -o pipefail; make | tail": false, "grep -q '<div>' a.html": false, `test "$(ls | wc -l)" = 2`: false,
		"./check.sh": false, "! grep x y": false, "sort < in.txt | grep x": false, "CI=1 make": false, "[ -f a ]": false,
		"sh suite.sh | awk '{print}'": true, "make | ./summary": true, "make | jq .": true, "make | grep -v warning": true, "make | grep -c ok": true,
		"make |& tee log": true, "make | tail || exit 1": true, "make || ls": true, "make || test -f out": true, "make || { echo no; exit; }": true,
		"sh -c 'make || true'": true, `timeout 9 bash -lc "make; echo done"`: true, `bash -c "sh -c 'make | cat'"`: true,
		"bash <<< 'make | cat'": true, "eval make": true, "time make | cat": true, "f() { make || true; }; f": true, "trap 'exit 0' EXIT; make": true,
		"set -e; set +e; make; ls": true, "set -e; make && ls; ls": true, "make; echo $?; ls": true, "grep pipefail a | tail": true,
		"if make | cat; then exit 0; else exit 1; fi": true, "set -o pipefail; (make || true) | cat": true, "sh -c 'set -o pipefail; true' && make | cat": true,
		"make | grep -q ok": false, "make | jq -er .ok": false, "make | diff - want": false, "make | cmp - want": false, "ls | wc -l | xargs test 2 -le": false,
		"sh -c 'make && ls'": false, "bash -o pipefail -c 'make | cat'": false, "sh -ec 'make; ls'": false, "set -euo pipefail; make | cat; ls": false,
		"make; s=$?; rm -f x; exit $s": false, "make; test $? -eq 2": false, "test -f a || test -f b": false, "sh suite.sh -c x": false,
		"make lint test docs site all": false, "./todo add milk and eggs": false, "pytest -k passes": false, "helm lint chart": false, "grep -q works a": false,
	} {
		if c := ParseCheck("`" + command + "`"); c.Command != command || c.Judged != judged {
			t.Errorf("%q: %+v", command, c)
		}
	}
}

func TestAScriptRunsInOneShellAndStopsAtTheFirstFailure(t *testing.T) {
	dir := t.TempDir()
	equal(t, os.MkdirAll(filepath.Join(dir, "sub", "inner"), 0o755), nil)
	for text, passes := range map[string]bool{
		"´cd sub && test -d inner´":                                    true,
		"- ´cd sub && test -d inner´\n- ´test -d sub´":                 true,
		"´´´sh\n# first\ncd sub # here\ntest -d \\\n inner\n´´´":       true,
		"´´´\ngrep -q a <<EOF\na\nEOF\ntest -d sub\n´´´":               true,
		"´´´\ngrep -q b <<EOF\na\nEOF\ntest -d sub\n´´´":               false,
		"´´´bash\ntest -d no && test -d sub\ntest -d sub\n´´´":         false,
		"1. ´! test -d sub´\n2. ´test -d no || test -d sub´":           false,
		"´´´console\n$ test -d no\n$ test -d sub\n´´´\n´test -d sub´.": false,
	} {
		check := ParseCheck(code(text))
		shell := exec.CommandContext(t.Context(), "sh", "-c", check.Command)
		shell.Dir = dir
		if out, err := shell.CombinedOutput(); check.Judged || (err == nil) != passes || len(out) > 0 {
			t.Errorf("%+v: %v %s", check, err, out)
		}
	}
}

func TestACheckpointsCommandMayBeInItsTitle(t *testing.T) {
	for title, want := range map[string]string{
		"Quality: ´make lint´": "make lint", "Quality: ruff check && ty check": "ruff check && ty check",
		"Quality: make test passes": "", "Quality: make sure": "", "Quality: lint && types": "", "Look at ´rm x´": "",
	} {
		task := ParseBlocks(code("- [ ] 1.1 [VERIFY] " + title + "\n  - **Verify**: All commands exit 0"))[0]
		equal(t, task.Check.Command, want)
		equal(t, task.Check.Judged, want == "")
	}
}

func TestScriptsAreTheFilesThatACheckRuns(t *testing.T) {
	check := ParseCheck(code("´cd web && npm run lint´, ´./check.sh´, ´sh -e t/x.sh´, ´make -C c test´, ´python -m pytest´"))
	equal(t, check.Scripts(), []string{"web/package.json", "check.sh", "t/x.sh", "c/Makefile"})
	equal(t, Check{}.Scripts(), nil)
}
