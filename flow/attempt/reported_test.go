package attempt_test

import (
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestTheFixOfAReportedFailureGetsTheChecksOutputAndAShortTitle(t *testing.T) {
	p := newScene(t, `builder() { case $FLOWGATE_TASK in
		1.1) echo half >half.txt; printf 'Task 1.1: Write 1.1 FAILED\n- Error: the total is off by one\n- Status: half done\n' ;;
		*) rm half.txt; write 1.1 ;; esac; }`,
		task("1.1", "Verify: `sh check.sh`"), "check.sh", `[ ! -f half.txt ] || printf '\033[31mgot 41\033[0m, want 42\n'; test -f 1.1.txt`)

	s := p.run(state.Complete)

	fix := p.prompt("builder", "1.1.1", 1)
	mentions(t, fix, "Status: half done", "$ sh check.sh\ngot 41, want 42")
	flowtest.Equal(t, "the prompt has colour codes", strings.Contains(fix, "\x1b"), false)
	flowtest.Equal(t, "the fix's title", s.Card("1.1").Fixes[0].Title, "the total is off by one")
}
