package check_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/flow/proc"
	"flowgate/state"
)

const planFile = "plan.md"

var (
	task     = flowtest.Task
	endsAs   = flowtest.EndsAs
	mentions = flowtest.Mentions
)

// outside returns a folder that the user can write in, and a confined command cannot.
func outside(t *testing.T) string {
	t.Helper()
	const parent = "/var/tmp"
	if !proc.CanConfine() || strings.HasPrefix(os.TempDir(), parent) {
		t.Skip("No sandbox can keep a command out of " + parent + " here")
	}
	dir, err := os.MkdirTemp(parent, "flowgate-test-") //nolint:usetesting // the test's own folder is open to confined commands
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestNothingOfTheRepositorysWritesOutsideItsLane(t *testing.T) {
	dir := outside(t)
	escape := func(name string) string { return "touch " + filepath.Join(dir, name) + " 2>/dev/null; " }
	settings := fmt.Sprintf("setup = '%strue'\nbuild = '%strue'\nquality = ['%strue']\nsandbox_writable = ['%s']\n", escape("setup"), escape("build"), escape("quality"), dir)
	p := flowtest.New(t, "", planFile, task("1.1", "Verify: `sh check.sh`"), "check.sh", escape("check")+"test -f 1.1.txt", ".flowgate.toml", settings)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n"+escape("hook")+"true")

	endsAs(t, state.Complete, p.Run(planFile))

	written, _ := os.ReadDir(dir)
	flowtest.Equal(t, "written outside", fmt.Sprint(written), "[]")
}

func TestARefusedWriteCostsNoAttemptAndItsRemedyWorks(t *testing.T) {
	for name, remedy := range map[string]string{"sandbox_writable": `sandbox_writable = ["DIR"]`, "no sandbox": `sandbox = "off"`} {
		t.Run(name, func(t *testing.T) {
			dir := outside(t)
			p := flowtest.New(t, "", planFile, task("1.1", "Verify: `test -f 1.1.txt && touch "+dir+"/data`"))
			s := endsAs(t, state.Waiting, p.Run(planFile))
			mentions(t, s.Needs()[0].Text, fmt.Sprintf("sandbox_writable = [%q]", dir), "denied")

			p.Configure(strings.Replace(remedy, "DIR", dir, 1))
			endsAs(t, state.Complete, p.Run(planFile))

			flowtest.Equal(t, "the builds", len(p.Prompts("builder", "1.1"))+len(p.Prompts("builder", "1.1.1")), 1)
		})
	}
}

func TestAToolMayMakeItsOwnCacheButCannotReachAnotherLane(t *testing.T) {
	cache := outside(t)
	p := flowtest.New(t, "", planFile, task("1.1", "Verify: `sh check.sh`"),
		"check.sh", "set -e; mkdir -p $XDG_CACHE_HOME/tool/v1; test -f 1.1.txt\nif touch ../stray 2>/dev/null; then exit 1; fi")
	t.Setenv("XDG_CACHE_HOME", cache)

	s := endsAs(t, state.Complete, p.Run(planFile))

	flowtest.Equal(t, "the attempts", len(s.Card("1.1").Attempts), 1)
}

func TestAMissingProgramStopsOnlyItsTaskAndCostsNoAttempt(t *testing.T) {
	for check, builders := range map[string]int{"newtool && test -f 1.1.txt": 0, "sh check.sh": 1} {
		t.Run(check, func(t *testing.T) {
			p := flowtest.New(t, "", planFile, task("1.1", "Verify: `"+check+"`")+task("1.2", "Depends: none"), "check.sh", "test -f 1.1.txt && newtool")
			s := endsAs(t, state.Waiting, p.Run(planFile))
			mentions(t, s.Needs()[0].Text, "`newtool` is not installed")
			flowtest.Equal(t, "the other task", s.Card("1.2").Status, state.Done)
			flowtest.Equal(t, "the builds so far", len(p.Prompts("builder", "1.1")), builders)

			p.Write("../bin/newtool", "#!/bin/sh\n")
			t.Setenv("PATH", p.Path("../bin")+":"+os.Getenv("PATH"))
			s = endsAs(t, state.Complete, p.Run(planFile))

			flowtest.Equal(t, "the builds and fixes", len(p.Prompts("builder", "1.1"))+len(s.Card("1.1").Fixes), 1)
		})
	}
}

func TestAMissingProgramThatTheWorkCallsIsTheBuildersToFix(t *testing.T) {
	p := flowtest.New(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then echo newtool; else echo true; fi >run.sh; echo TASK_COMPLETE; }`,
		planFile, task("1.1", "Files: run.sh", "Verify: `sh run.sh`"))

	flowtest.Equal(t, "the fixes", len(endsAs(t, state.Complete, p.Run(planFile)).Card("1.1").Fixes), 1)
}

func TestAPortThatAnotherProgramHoldsIsTheEnvironmentsFault(t *testing.T) {
	holder, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	p := flowtest.New(t, "", planFile, task("1.1", "Verify: `sh check.sh`"),
		"check.sh", "test -f 1.1.txt || exit 1\necho 'listen tcp "+holder.Addr().String()+": bind: address already in use'; exit 1")

	s := endsAs(t, state.Waiting, p.Run(planFile))

	mentions(t, s.Needs()[0].Text, "another program holds port")
	flowtest.Equal(t, "the fixes", len(s.Card("1.1").Fixes), 0)
}

func TestACheckWaitsForTheBuilderThatHoldsItsPort(t *testing.T) {
	p := flowtest.New(t, `builder() {
		if [ $FLOWGATE_TASK = 1.2 ]; then
			touch "$SCRATCH/port"; until [ "$(grep -c . "$SCRATCH/clashes")" -ge 2 ]; do sleep 0.02; done; rm "$SCRATCH/port"
		else until [ -e "$SCRATCH/port" ]; do sleep 0.02; done; fi; build
	}`, planFile, task("1.1", "Depends: none", "Verify: `sh check.sh`")+task("1.2", "Depends: none"),
		"check.sh", "test -f 1.1.txt || exit 1\nif [ -e \"$SCRATCH/port\" ]; then echo 'Address already in use' | tee -a \"$SCRATCH/clashes\"; exit 1; fi")
	t.Setenv("SCRATCH", p.Scratch)
	p.Share("clashes", "")

	flowtest.Equal(t, "the attempts", len(endsAs(t, state.Complete, p.Run(planFile)).Card("1.1").Attempts), 1)
}

func TestACheckThatNamesTheCheckoutTestsTheLane(t *testing.T) {
	p := flowtest.New(t, "")
	p.Commit("Plan", planFile, task("1.1", "Verify: `cd \""+p.Dir+"\" && test -f 1.1.txt`"))

	flowtest.Equal(t, "the attempts", len(endsAs(t, state.Complete, p.Run(planFile)).Card("1.1").Attempts), 1)
}

func TestAPipelineThatHidesAFailureGoesToTheEvaluator(t *testing.T) {
	p := flowtest.New(t, "", planFile, "- [ ] V1 [VERIFY] It works\n  - **Verify**: `sh suite.sh | awk '{print}'`\n", "suite.sh", "echo broken; exit 1")

	p.Run(planFile)

	mentions(t, strings.Join(p.Prompts("evaluator", "V1"), ""), "broken")
}
