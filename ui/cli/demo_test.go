package cli

import (
	"path/filepath"
	"testing"

	"flowgate/state/journal"
)

func TestLeavingTheDemoStopsItAndRunTakesItUpAgain(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "TMPDIR="+u.work)
	// With these keys the interview is over, and agents are at work when it is left.
	u.opens("demo").sees("This is a demo").types("\x04").sees("Is that all?").types("\r").
		sees("Researching").types("q").sees("The demo has stopped")

	found, _ := filepath.Glob(filepath.Join(u.work, "flowgate-demo-*", "punch", ".git"))
	if len(found) != 1 || journal.In(found[0], "hours-report").Running() {
		t.Fatalf("the demo in %q is not one stopped project", found)
	}
	u.sh(`cd "$WORK"/flowgate-demo-*/punch; flowgate run || test $? = 3; grep -q 'a recording' specs/*/research.md; test ! -e "$WORK/calls"`)
}
